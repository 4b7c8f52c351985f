#include "io/input/text/index_groups.hpp"

namespace halite::text {
namespace {

std::string_view codeOf(const LineReader& lines)
{
    return trimmed(withoutComment(lines.text()));
}

/// Reads a group's atom numbers, starting at the line after its heading.
std::vector<int> readAtoms(LineReader lines, int atomCount)
{
    std::vector<int> atoms;
    for (Line line; lines.next() && !codeOf(lines).starts_with('[');) {
        line.assign(lines.place(), codeOf(lines));
        for (int k = 0; k < line.size(); k++) {
            const int number = line.number<int>(k, "an atom's number");
            if (number < 1 || number > atomCount)
                line.refuse("the system has atoms 1 to {}, and no atom {}; is this its index file?", atomCount, number);
            atoms.push_back(number - 1);
        }
    }
    return atoms;
}

} // namespace

std::vector<IndexGroup> readIndexFile(const Source& source, int atomCount)
{
    std::vector<IndexGroup> groups;
    for (LineReader lines(source); lines.next();) {
        const std::string_view code = codeOf(lines);
        if (code.starts_with('[')) {
            const std::size_t end = code.find(']');
            if (end != code.size() - 1) lines.place().refuse("a group's heading is [ NAME ], on a line of its own");
            const Line heading(lines.place(), code.substr(1, end - 1));
            groups.push_back(
                {std::string(heading.word(0, "the group's name")), [=] { return readAtoms(lines, atomCount); }});
        } else if (groups.empty() && !code.empty()) {
            lines.place().refuse("an index file starts with a group's heading, such as [ System ]");
        }
    }
    return groups;
}

} // namespace halite::text
