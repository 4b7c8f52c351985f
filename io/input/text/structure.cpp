#include "io/input/text/structure.hpp"

#include "core/units.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

namespace halite::text {
namespace {

std::string_view columns(std::string_view line, std::size_t first, std::size_t width)
{
    return trimmed(line.substr(std::min(first, line.size()), width));
}

/// Three fields of one width, which may touch.
Vec3d vectorAt(const LineReader& line, std::size_t first, std::size_t width)
{
    Vec3d vector{};
    for (int d = 0; d < 3; d++, first += width) {
        const std::string_view field = columns(line.text(), first, width);
        const std::optional<double> number = asNumber<double>(field);
        if (!number)
            line.place().refuse("columns {} to {} must hold a number, not '{}'; this format has fixed columns, and "
                                "its second line or its records say how many atoms there are",
                                first + 1, first + width, field);
        vector[d] = *number;
    }
    return vector;
}

// A .gro line has four fields of five columns: the residue's number and name, and the atom's name and number.
constexpr std::size_t groLabel = 5, groLabels = 4 * groLabel;

/// It is the distance between the decimal points.
std::size_t groFieldWidth(const LineReader& line)
{
    const std::size_t first = line.text().find('.', groLabels), second = line.text().find('.', first + 1);
    if (first == std::string_view::npos || second == std::string_view::npos)
        line.place().refuse("an atom's line has three numbers with decimal points, from column {} on", groLabels + 1);
    return second - first;
}

/// Tabs leave no columns to go by. The numbers with a decimal point at the end of the line are then taken.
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
    std::vector<double> v;
    std::string_view rest = withoutComment(line.text());
    while (const std::optional<double> number = takeNumber<double>(rest)) v.push_back(*number);
    if (!trimmed(rest).empty() || (v.size() != 3 && v.size() != 9))
        line.place().refuse("the box should be here, as three or nine numbers; is the count of atoms on line 2 right?");
    v.resize(9);
    return {{v[0], v[3], v[4]}, {v[5], v[1], v[6]}, {v[7], v[8], v[2]}};
}

Structure readGro(const Source& source)
{
    LineReader line(source);
    const auto advance = [&](std::string_view wanted) {
        do
            if (!line.next()) line.place().refuse("the file ends before {}; is it cut short?", wanted);
        while (trimmed(line.text()).empty());
    };
    line.next(); // the title
    advance("the count of atoms");
    const int count = Line(line.place(), line.text()).number<int>(0, "the count of atoms");
    Structure structure{.nameWidth = groLabel};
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
    return structure;
}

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

Structure readPdb(const Source& source)
{
    Structure structure{.nameWidth = 4};
    for (LineReader line(source); line.next();) {
        const std::string record = lowerCase(columns(line.text(), 0, 6));
        if (record == "endmdl") break;
        if (record == "cryst1") structure.box = readUnitCell(Line(line.place(), line.text()));
        if (!record.starts_with("atom") && record != "hetatm") continue;
        structure.names.push_back(columns(line.text(), 12, structure.nameWidth));
        structure.positions.push_back((nmPerAngstrom * vectorAt(line, 30, 8)).as<float>());
    }
    structure.velocities.resize(structure.positions.size());
    return structure;
}

} // namespace

Structure readStructure(const Source& source)
{
    const std::string extension = lowerCase(std::filesystem::path(source.name).extension().string());
    if (extension == ".gro") return readGro(source);
    if (extension == ".pdb") return readPdb(source);
    source.whole().refuse("a structure must be a .gro or a .pdb file");
}

} // namespace halite::text
