#include "io/input/text/structure.hpp"

#include "io/input/text/structure_formats.hpp"

#include <algorithm>

namespace halite::text {
namespace {

using FrameFunction = Structure (*)(LineReader&);

/// The reader for a file's extension, or null if it is not a structure file.
FrameFunction readerFor(const std::filesystem::path& name)
{
    const std::string extension = lowerCase(name.extension().string());
    if (extension == ".gro") return readGroFrame;
    if (extension == ".g96") return readG96Frame;
    return extension == ".pdb" || extension == ".brk" || extension == ".ent" ? readPdbFrame : nullptr;
}

/// The number after a label that starts a word.
template<class Number>
std::optional<Number> numberAfter(std::string_view label, std::string_view text)
{
    for (auto place = text.find(label); place != std::string_view::npos; place = text.find(label, place + 1)) {
        std::string_view rest = text.substr(place + label.size());
        if (place == 0 || isBlank(text[place - 1])) return takeNumber<Number>(rest);
    }
    return std::nullopt;
}

} // namespace

std::string_view columns(std::string_view line, std::size_t first, std::size_t width)
{
    return trimmed(line.substr(std::min(first, line.size()), width));
}

Vec3d vectorAt(const LineReader& line, std::size_t first, std::size_t width)
{
    Vec3d vector{};
    for (int d = 0; d < 3; d++, first += width) {
        const std::string_view field = columns(line.text(), first, width);
        const std::optional<double> number = asNumber<double>(field);
        if (!number && line.isUnfinished())
            line.place().refuse("the file ends within an atom's line; is it cut short?");
        if (!number)
            line.place().refuse("columns {} to {} must hold a number, not '{}'; this format has fixed columns, and "
                                "its second line or its records say how many atoms there are",
                                first + 1, first + width, field);
        vector[d] = *number;
    }
    return vector;
}

std::optional<Box> boxIn(std::string_view text)
{
    std::vector<double> v;
    while (const std::optional<double> number = takeNumber<double>(text)) v.push_back(*number);
    if (!trimmed(text).empty() || (v.size() != 3 && v.size() != 9)) return std::nullopt;
    v.resize(9);
    return Box{{v[0], v[3], v[4]}, {v[5], v[1], v[6]}, {v[7], v[8], v[2]}};
}

void readStepAndTime(std::string_view title, Structure& structure)
{
    if (const auto step = numberAfter<std::int64_t>("step=", title)) structure.step = step;
    if (const auto time = numberAfter<double>("t=", title)) structure.time = time;
}

bool isStructureFile(const std::filesystem::path& name)
{
    return readerFor(name) != nullptr;
}

StructureReader::StructureReader(const Source& source) : lines_(source), readFrame_(readerFor(source.name))
{
    if (!readFrame_) source.whole().refuse("a structure must be a .gro, a .pdb or a .g96 file");
}

Structure StructureReader::first()
{
    Structure frame = readFrame_(lines_);
    if (frame.positions.empty()) lines_.place().source->whole().refuse("the file has no atoms");
    atomCount_ = frame.positions.size();
    firstBox_ = frame.box;
    wasCutShort_ = frame.boxSeemsCut;
    return frame;
}

std::optional<Structure> StructureReader::next()
{
    if (lines_.isAtEnd()) return std::nullopt;
    Structure frame;
    try {
        frame = readFrame_(lines_);
    } catch (const InputError&) {
        if (!lines_.isAtEnd()) throw;
        wasCutShort_ = true;
        return std::nullopt;
    }
    if (frame.positions.empty()) return std::nullopt;
    // Many .pdb files have one CRYST1 record for all their models.
    if (readFrame_ == readPdbFrame && frame.box == Box{}) frame.box = firstBox_;
    wasCutShort_ = lines_.isAtEnd() && (frame.positions.size() < atomCount_ || frame.box == Box{} || frame.boxSeemsCut);
    if (wasCutShort_) return std::nullopt;
    return frame;
}

} // namespace halite::text
