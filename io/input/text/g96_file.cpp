// GROMOS-96 coordinates: blocks that run from a keyword to END, with comments on lines that start with '#'.
#include "io/input/text/structure_formats.hpp"

#include <algorithm>

namespace halite::text {
namespace {

// In POSITION and VELOCITY, a line starts with the residue's number and name and the atom's name and number.
constexpr std::size_t nameColumn = 12, nameWidth = 5, labelsWidth = 24;

/// Goes to the next line that is neither blank nor a comment.
bool advance(LineReader& line)
{
    while (line.next())
        if (const std::string_view text = trimmed(line.text()); !text.empty() && !text.starts_with('#')) return true;
    return false;
}

/// Goes to the next line of a block. Returns false at its END.
bool advanceInBlock(LineReader& line)
{
    if (!advance(line)) line.place().refuse("the file ends before the END of a block; is it cut short?");
    return lowerCase(trimmed(line.text())) != "end";
}

/// A line with tabs has no fixed columns.
bool hasTabs(const LineReader& line)
{
    return line.text().starts_with('\t') || trimmed(line.text()).find('\t') != std::string_view::npos;
}

std::string_view afterLabels(const LineReader& line)
{
    constexpr int labelCount = 4;
    if (hasTabs(line)) return Line(line.place(), line.text()).from(labelCount);
    return line.text().substr(std::min(labelsWidth, line.text().size()));
}

Vec3 readVector(const LineReader& line, bool hasLabels)
{
    std::string_view text = hasLabels ? afterLabels(line) : line.text();
    text = text.substr(0, text.find('#'));
    const std::optional<double> x = takeNumber<double>(text), y = takeNumber<double>(text), z = asNumber<double>(text);
    if (x && y && z) return Vec3d{*x, *y, *z}.as<float>();
    if (line.isAtEnd()) line.place().refuse("the file ends within a block; is it cut short?");
    line.place().refuse("there should be three numbers here, from column {} on, or else the END of the block",
                        hasLabels ? labelsWidth + 1 : 1);
}

void readPositions(LineReader& line, bool hasLabels, Structure& structure)
{
    while (advanceInBlock(line)) {
        structure.positions.push_back(readVector(line, hasLabels));
        structure.names.push_back(hasLabels && !hasTabs(line) ? columns(line.text(), nameColumn, nameWidth) : "");
    }
    if (structure.positions.empty()) line.place().refuse("the block of positions has no atoms");
}

void readVelocities(LineReader& line, bool hasLabels, Structure& structure)
{
    while (advanceInBlock(line)) structure.velocities.push_back(readVector(line, hasLabels));
    if (structure.velocities.size() != structure.positions.size())
        line.place().refuse("there are {} velocities for the {} positions before them", structure.velocities.size(),
                            structure.positions.size());
}

void readTimeStep(LineReader& line, Structure& structure)
{
    while (advanceInBlock(line)) {
        const Line values(line.place(), line.text());
        structure.step = values.number<std::int64_t>(0, "the step");
        structure.time = values.number<double>(1, "the time");
    }
}

void readBox(LineReader& line, Structure& structure)
{
    std::string numbers;
    while (advanceInBlock(line)) numbers.append(line.text().substr(0, line.text().find('#'))).append(" ");
    const std::optional<Box> box = boxIn(numbers);
    if (!box) line.place().refuse("the BOX block must hold three or nine numbers");
    structure.box = *box;
}

} // namespace

Structure readG96Frame(LineReader& line)
{
    Structure structure{.nameWidth = nameWidth};
    bool hasBegun = false;
    for (LineReader before = line; advance(line); before = line) {
        const std::string block = lowerCase(trimmed(line.text()));
        const bool hasPositions = !structure.positions.empty();
        const bool isPositions = block == "position" || block == "positionred";
        if (hasPositions && (isPositions || block == "timestep")) {
            line = before; // the block belongs to the next frame
            break;
        }
        hasBegun = true;
        if (isPositions) {
            readPositions(line, block == "position", structure);
        } else if (block == "velocity" || block == "velocityred") {
            readVelocities(line, block == "velocity", structure);
        } else if (block == "timestep") {
            readTimeStep(line, structure);
        } else if (block == "box") {
            readBox(line, structure);
            if (hasPositions) break;
        } else {
            while (advanceInBlock(line)) {
            } // a title, or a block that GROMACS does not read either
        }
    }
    if (hasBegun && structure.positions.empty())
        line.place().refuse("the file ends without a POSITION or POSITIONRED block; is it cut short?");
    structure.velocities.resize(structure.positions.size());
    return structure;
}

} // namespace halite::text
