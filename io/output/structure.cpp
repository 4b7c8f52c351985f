#include "io/output/structure.hpp"

#include "core/base/assert.hpp"
#include "core/base/units.hpp"
#include "io/output/gro.hpp"
#include "io/output/structure_text.hpp"

#include <fmt/format.h>

#include <cmath>

namespace halite {
namespace {

constexpr double angstromsPerNm = 10;

/// Three fields of one width; nothing if a component is not finite or does not fit.
std::optional<std::string> fields(const Vec3d& vector, std::size_t width, int decimals)
{
    std::string text =
        fmt::format("{0:{3}.{4}f}{1:{3}.{4}f}{2:{3}.{4}f}", vector.x, vector.y, vector.z, width, decimals);
    if (text.size() != 3 * width || !std::isfinite(norm2(vector))) return std::nullopt;
    return text;
}

std::string unitCellRecord(const Box& box)
{
    const auto degrees = [](const Vec3d& first, const Vec3d& second) {
        return std::acos(dot(first, second) / (norm(first) * norm(second))) / radiansPerDegree;
    };
    return fmt::format("CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} P 1           1\n",
                       angstromsPerNm * norm(box.a), angstromsPerNm * norm(box.b), angstromsPerNm * norm(box.c),
                       degrees(box.b, box.c), degrees(box.a, box.c), degrees(box.a, box.b));
}

/// The names of atoms and of residues have three columns each, and take a fourth only if they need it.
void writePdb(OutputFile& file, const Topology& topology, const Box& box, std::span<const Vec3> positions)
{
    file.write(fmt::format("TITLE     {}\n{}MODEL        1\n", titleLine(topology), unitCellRecord(box)));
    forEachAtomLabel(topology, [&](const AtomLabel& atom) {
        const auto position = fields(angstromsPerNm * positions[atom.index].as<double>(), 8, 3);
        if (!position) refuseValue(file, "position", positions[atom.index], topology, atom.index);
        const int residueNumber = atom.residueNumber % (atom.residueNumber < 0 ? 1000 : 10'000);
        file.write(fmt::format("ATOM  {:5} {:>4} {:<4} {:4}    {}  1.00  0.00\n", (atom.index + 1) % 100'000,
                               fmt::format("{:<3.4}", atom.name), fmt::format("{:>3.4}", atom.residueName),
                               residueNumber, *position));
    });
    file.write("TER\nENDMDL\n");
}

void writeG96Block(OutputFile& file, std::string_view keyword, std::string_view quantity, const Topology& topology,
                   std::span<const Vec3> values)
{
    file.write(fmt::format("{}\n", keyword));
    forEachAtomLabel(topology, [&](const AtomLabel& atom) {
        const auto value = fields(values[atom.index].as<double>(), 15, 9);
        if (!value) refuseValue(file, quantity, values[atom.index], topology, atom.index);
        file.write(fmt::format("{:5} {:<5.5} {:<5.5}{:7}{}\n", atom.residueNumber % 100'000, atom.residueName,
                               atom.name, (atom.index + 1) % 10'000'000, *value));
    });
    file.write("END\n");
}

void writeG96(OutputFile& file, const Topology& topology, const Box& box, std::span<const Vec3> positions,
              std::span<const Vec3> velocities)
{
    file.write(fmt::format("TITLE\n{}\nEND\n", titleLine(topology)));
    writeG96Block(file, "POSITION", "position", topology, positions);
    if (!velocities.empty()) writeG96Block(file, "VELOCITY", "velocity", topology, velocities);
    file.write(fmt::format("BOX\n{:15.9f}{:15.9f}{:15.9f}", box.a.x, box.b.y, box.c.z));
    if (!box.isRectangular())
        for (const double value : {box.a.y, box.a.z, box.b.x, box.b.z, box.c.x, box.c.y})
            file.write(fmt::format("{:15.9f}", value));
    file.write("\nEND\n");
}

} // namespace

void writeStructure(const std::filesystem::path& path, const Topology& topology, const Box& box,
                    std::span<const Vec3> positions, std::span<const Vec3> velocities)
{
    const std::filesystem::path extension = path.extension();
    const bool isPdb = extension == ".pdb" || extension == ".brk" || extension == ".ent";
    if (!isPdb && extension != ".g96") {
        writeGro(path, topology, box, positions, velocities);
        return;
    }
    HALITE_ASSERT(std::ssize(positions) == topology.atomCount());
    HALITE_ASSERT(velocities.empty() || velocities.size() == positions.size());
    OutputFile file(path);
    if (isPdb)
        writePdb(file, topology, box, positions);
    else
        writeG96(file, topology, box, positions, velocities);
    file.sync();
}

} // namespace halite
