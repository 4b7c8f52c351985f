#include "io/input/text/structure_formats.hpp"

#include <algorithm>
#include <array>

namespace halite::text {
namespace {

// A .gro line has four fields of five columns: the residue's number and name, and the atom's name and number.
constexpr std::size_t groLabel = 5, groLabels = 4 * groLabel;

/// The width of a coordinate field, which is the distance between the decimal points.
std::size_t groFieldWidth(const LineReader& line)
{
    const std::size_t first = line.text().find('.', groLabels), second = line.text().find('.', first + 1);
    if (first == std::string_view::npos || second == std::string_view::npos)
        line.place().refuse("an atom's line has three numbers with decimal points, from column {} on", groLabels + 1);
    return second - first;
}

/// A line with tabs has no fixed columns. Its coordinates are then the numbers with a decimal point at its end.
void readTabbedAtom(const Line& line, Structure& structure)
{
    int first = line.size();
    while (first > 0 && line.words[first - 1].find('.') != std::string_view::npos) first--;
    if (line.size() - first != 3 && line.size() - first != 6)
        line.refuse("an atom's line ends in three or six numbers with decimal points");
    std::array<float, 6> v{};
    for (int k = first; k < line.size(); k++) v[k - first] = float(line.number<double>(k, "a coordinate"));
    structure.positions.push_back({v[0], v[1], v[2]});
    structure.velocities.push_back({v[3], v[4], v[5]});
    structure.names.emplace_back();
}

Box readGroBox(const LineReader& line)
{
    if (const std::optional<Box> box = boxIn(withoutComment(line.text()))) return *box;
    if (line.isUnfinished() && Line(line.place(), line.text()).size() < 9)
        line.place().refuse("the box should be here, as three or nine numbers; is the file cut short?");
    line.place().refuse("the box should be here, as three or nine numbers; is the count of atoms on line 2 right?");
}

/// Programs write every number of the box with five decimals or more.
bool endsWithinNumber(const LineReader& line)
{
    constexpr std::size_t usualDecimals = 5;
    const auto hasAllDecimals = [](std::string_view word) {
        return word.size() - std::min(word.find('.'), word.size()) > usualDecimals;
    };
    const Line box(line.place(), withoutComment(line.text()));
    return line.isUnfinished() && std::ranges::find_if_not(box.words, hasAllDecimals) == box.words.end() - 1;
}

} // namespace

Structure readGroFrame(LineReader& line)
{
    const auto advance = [&](std::string_view wanted) {
        do
            if (!line.next()) line.place().refuse("the file ends before {}; is it cut short?", wanted);
        while (trimmed(line.text()).empty());
    };
    Structure structure{.nameWidth = groLabel};
    line.next();
    readStepAndTime(line.text(), structure);
    advance("the count of atoms");
    const int count = Line(line.place(), line.text()).number<int>(0, "the count of atoms");
    if (count <= 0) line.place().refuse("the count of atoms must be positive, not {}", count);
    std::size_t width = 0;
    for (int atom = 0; atom < count; atom++) {
        advance("the last of the atoms that line 2 counts");
        if (trimmed(line.text()).find('\t') != std::string_view::npos || line.text().starts_with('\t')) {
            readTabbedAtom(Line(line.place(), line.text()), structure);
            continue;
        }
        if (width == 0) width = groFieldWidth(line);
        const std::size_t velocity = groLabels + 3 * width;
        structure.names.push_back(columns(line.text(), 2 * groLabel, groLabel));
        structure.positions.push_back(vectorAt(line, groLabels, width).as<float>());
        structure.velocities.push_back(
            columns(line.text(), velocity, width).empty() ? Vec3{} : vectorAt(line, velocity, width).as<float>());
    }
    advance("the box");
    structure.box = readGroBox(line);
    structure.boxSeemsCut = endsWithinNumber(line);
    return structure;
}

} // namespace halite::text
