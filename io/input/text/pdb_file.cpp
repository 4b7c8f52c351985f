#include "core/base/units.hpp"
#include "io/input/text/structure_formats.hpp"

namespace halite::text {
namespace {

constexpr double nmPerAngstrom = 0.1;

Box readUnitCell(const Line& line)
{
    const auto length = [&](int k) { return nmPerAngstrom * line.number<double>(k, "a length of the cell"); };
    const auto cosine = [&](int k) {
        const auto degrees = line.number<double>(k, "an angle of the cell");
        return degrees == 90 ? 0 : std::cos(degrees * radiansPerDegree);
    };
    const double alpha = cosine(4), beta = cosine(5), gamma = cosine(6), sine = std::sqrt(1 - gamma * gamma);
    const double y = (alpha - beta * gamma) / sine, z2 = 1 - beta * beta - y * y;
    if (!(z2 > 0)) line.refuse("no cell has these angles");
    return {{length(1), 0, 0}, length(2) * Vec3d{gamma, sine, 0}, length(3) * Vec3d{beta, y, std::sqrt(z2)}};
}

} // namespace

Structure readPdbFrame(LineReader& line)
{
    constexpr std::size_t nameColumn = 12, positionColumn = 30, realWidth = 8;
    Structure structure{.nameWidth = 4};
    bool hasBegun = false;
    while (line.next()) {
        const std::string record = lowerCase(columns(line.text(), 0, 6));
        if (record == "endmdl") break;
        hasBegun = hasBegun || record == "title" || record == "cryst1" || record == "model";
        if (record == "title" || record == "header" || record == "remark") readStepAndTime(line.text(), structure);
        if (record == "cryst1") structure.box = readUnitCell(Line(line.place(), line.text()));
        if (!record.starts_with("atom") && record != "hetatm") continue;
        if (line.isUnfinished() && line.text().size() < positionColumn + 3 * realWidth)
            line.place().refuse("the file ends within an atom's line; is it cut short?");
        structure.names.push_back(columns(line.text(), nameColumn, structure.nameWidth));
        structure.positions.push_back((nmPerAngstrom * vectorAt(line, positionColumn, realWidth)).as<float>());
    }
    if (structure.positions.empty() && (hasBegun || !line.isAtEnd()))
        line.place().refuse("the model has no ATOM or HETATM record; is the file cut short?");
    structure.velocities.resize(structure.positions.size());
    return structure;
}

} // namespace halite::text
