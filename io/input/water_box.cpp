#include "io/input/water_box.hpp"

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "io/input/normal_vector.hpp"

#include <array>
#include <limits>
#include <numbers>

namespace halite {
namespace {

// SPC/E: Berendsen, Grigera and Straatsma, J. Phys. Chem. 91, 6269 (1987). Its angle is that of a tetrahedron.
constexpr std::array<double, 3> masses{15.9994, 1.008, 1.008};
constexpr double moleculeMass = masses[0] + masses[1] + masses[2];
constexpr float hydrogenCharge = 0.4238F;
constexpr LjPair oxygenPair{.c6 = 2.6173456e-3F, .c12 = 2.634129e-6F};
constexpr double lengthOH = 0.1;

constexpr double density = 997;     // kg/m^3
constexpr double temperature = 300; // K
constexpr std::uint32_t seed = 1987;

constexpr int moleculesPerCell = 8, atomsPerCell = 3 * moleculesPerCell;

using Triple = std::array<Vec3d, 3>; ///< O, H, H

/// The random streams of one molecule.
enum class Draw : std::uint8_t { shift, turn, translation, rotation };

Topology waterTopology(int moleculeCount)
{
    MoleculeType water{.name = "SOL", .residues = {{"SOL", 1}}, .exclusions = {{1, 2}, {0, 2}, {0, 1}}};
    water.atoms = {{.name = "OW", .mass = float(masses[0]), .charge = -2 * hydrogenCharge, .ljType = 0},
                   {.name = "HW1", .mass = float(masses[1]), .charge = hydrogenCharge, .ljType = 1},
                   {.name = "HW2", .mass = float(masses[2]), .charge = hydrogenCharge, .ljType = 1}};
    water.settles = {
        {.atoms = {0, 1, 2}, .lengthOH = float(lengthOH), .lengthHH = float(lengthOH * std::sqrt(8. / 3))}};
    return {.title = "SPC/E water",
            .moleculeTypes = {water},
            .blocks = {{.type = 0, .count = moleculeCount}},
            .ljTypeCount = 2,
            .lennardJones = {oxygenPair, {}, {}, {}}};
}

/// Nearly equal counts whose product is close to `total`.
Int3 cellCounts(double total)
{
    const double x = std::round(std::cbrt(total)), y = std::round(std::sqrt(total / x));
    return Vec3d{x, y, std::round(total / (x * y))}.as<int>();
}

/// The cubic cell of ice Ic. Its oxygens form a diamond lattice: four layers of two, with zigzag chains of hydrogen
/// bonds between each layer and the next. Every molecule is in two chains and points one hydrogen along each, which
/// meets the ice rules. The chains turn by a right angle from layer to layer, so the cell has no dipole.
std::vector<Triple> iceCell(double side)
{
    constexpr std::array<Vec3d, 4> chainAbove{{{1, 1, 0}, {1, -1, 0}, {-1, -1, 0}, {-1, 1, 0}}};
    constexpr Vec3d up{0, 0, 1};
    const double bondScale = lengthOH / std::numbers::sqrt3;
    std::vector<Triple> molecules;
    Vec3d site{0.5, 0.5, 0.5}; // in quarters of the side, and off the faces
    for (int layer = 0; layer < 4; ++layer) {
        const Vec3d upward = chainAbove[layer] + up, downward = chainAbove[(layer + 3) % 4] - up;
        for (const double offset : {4, 6}) {
            const Vec3d oxygen = side / 4 * Vec3d{std::fmod(site.x + offset, 4), std::fmod(site.y + offset, 4), site.z};
            molecules.push_back({oxygen, oxygen + bondScale * upward, oxygen + bondScale * downward});
        }
        site += upward;
    }
    return molecules;
}

Vec3d normalVector(std::uint32_t molecule, Draw draw)
{
    return halite::normalVector(seed, molecule, std::uint32_t(draw));
}

Vec3d unit(const Vec3d& vector)
{
    return 1 / norm(vector) * vector;
}

/// Moves and turns a molecule by fixed amounts in random directions. On a perfect lattice half of the kinetic energy
/// would at once become potential energy; these amounts supply that share, about 3 kT a molecule, from the start.
Triple shaken(const Triple& positions, std::uint32_t molecule)
{
    constexpr double distance = 0.013, angle = 0.16; // nm, radians
    const Vec3d oxygen = positions[0] + distance * unit(normalVector(molecule, Draw::shift));
    const Vec3d axis = unit(normalVector(molecule, Draw::turn));
    const auto hydrogen = [&](int atom) {
        const Vec3d bond = positions[atom] - positions[0], sideways = cross(axis, bond);
        return oxygen + bond + std::sin(angle) * sideways + (1 - std::cos(angle)) * cross(axis, sideways);
    };
    return {oxygen, hydrogen(1), hydrogen(2)};
}

/// Velocities of a rigid molecule from the Maxwell distribution at kT = 1, so that constraining them changes nothing.
Triple thermalVelocities(const Triple& positions, std::uint32_t molecule)
{
    Vec3d centre{};
    for (int atom = 0; atom < 3; ++atom) centre += masses[atom] / moleculeMass * positions[atom];
    const Vec3d bisector = unit(centre - positions[0]), across = unit(positions[2] - positions[1]);
    const Triple principalAxes{bisector, across, cross(bisector, across)};

    const Vec3d translation = 1 / std::sqrt(moleculeMass) * normalVector(molecule, Draw::translation);
    const Vec3d rotation = normalVector(molecule, Draw::rotation);
    Triple velocities{translation, translation, translation};
    for (int a = 0; a < 3; ++a) {
        const auto swing = [&](int atom) { return cross(principalAxes[a], positions[atom] - centre); };
        double inertia = 0;
        for (int atom = 0; atom < 3; ++atom) inertia += masses[atom] * norm2(swing(atom));
        for (int atom = 0; atom < 3; ++atom) velocities[atom] += rotation[a] / std::sqrt(inertia) * swing(atom);
    }
    return velocities;
}

void addMolecule(System& system, const Triple& site, const Vec3d& corner)
{
    const auto molecule = std::uint32_t(system.positions.size() / 3);
    const Triple positions = shaken(site, molecule);
    for (const Vec3d& position : positions) system.positions.push_back((corner + position).as<float>());
    for (const Vec3d& velocity : thermalVelocities(positions, molecule))
        system.velocities.push_back(velocity.as<float>());
}

void fillLattice(System& system, Int3 cells, double side)
{
    const std::vector<Triple> cell = iceCell(side);
    system.positions.reserve(system.model.topology.atomCount());
    system.velocities.reserve(system.model.topology.atomCount());
    for (int i = 0; i < cells.x; ++i)
        for (int j = 0; j < cells.y; ++j)
            for (int k = 0; k < cells.z; ++k)
                for (const Triple& site : cell) addMolecule(system, site, side * Int3{i, j, k}.as<double>());
}

/// Stops the centre of mass, and scales what motion is left to the exact temperature.
void setTemperature(std::vector<Vec3>& velocities, double degreesOfFreedom)
{
    Vec3d momentum{};
    double totalMass = 0, twiceKinetic = 0;
    for (std::size_t atom = 0; atom < velocities.size(); ++atom) {
        const double mass = masses[atom % 3];
        totalMass += mass;
        momentum += mass * velocities[atom].as<double>();
        twiceKinetic += mass * norm2(velocities[atom].as<double>());
    }
    const Vec3d drift = 1 / totalMass * momentum;
    const double scale = std::sqrt(degreesOfFreedom * boltzmann * temperature / (twiceKinetic - dot(momentum, drift)));
    for (Vec3& velocity : velocities) velocity = (scale * (velocity.as<double>() - drift)).as<float>();
}

/// The fewest points at most 0.12 nm apart whose number has no prime factor above 7.
int meshSize(double length)
{
    for (int size = int(std::ceil(length / 0.12));; ++size) {
        int rest = size;
        for (const int factor : {2, 3, 5, 7})
            while (rest % factor == 0) rest /= factor;
        if (rest == 1) return size;
    }
}

Settings waterSettings(const Box& box, int moleculeCount)
{
    constexpr double usualCutoff = 0.9, shortCutoff = 0.8, roomForListBuffer = 0.1;
    const double cutoff = longestCutoff(box) >= usualCutoff + roomForListBuffer ? usualCutoff : shortCutoff;
    const TemperatureGroup all{
        .name = "System", .degreesOfFreedom = 6.0 * moleculeCount - 3, .temperature = temperature, .time = 0.1};
    return {.timeStep = 0.002,
            .steps = 5000,
            .seed = seed,
            .comRemovalInterval = 100,
            .interactions = {.coulomb = CoulombKind::pme,
                             .coulombCutoff = cutoff,
                             .pmeMesh = {meshSize(box.a.x), meshSize(box.b.y), meshSize(box.c.z)},
                             .vdwCutoff = cutoff,
                             .dispersionCorrection = DispersionCorrection::energyAndPressure},
            .list = {.radius = cutoff + roomForListBuffer},
            .thermostat = {.kind = ThermostatKind::vRescale, .interval = 10, .groups = {all}},
            .barostat = {.temperature = temperature},
            .output = {.log = 500, .energy = 500, .compressedPositions = 500}};
}

} // namespace

System waterBox(int atoms)
{
    System system;
    system.model.origin = fmt::format("-water {}", atoms);
    if (atoms < smallestWaterBox)
        throw InputError(system.model.origin, "the box would be too small for the cut-off; ask for at least {} atoms",
                         smallestWaterBox);
    const Int3 cells = cellCounts(double(atoms) / atomsPerCell);
    const int cellCount = cells.x * cells.y * cells.z;
    if (cellCount > std::numeric_limits<int>::max() / atomsPerCell)
        throw InputError(system.model.origin, "the nearest box has more atoms than can be numbered; ask for fewer");

    const int moleculeCount = cellCount * moleculesPerCell;
    const double side = std::cbrt(moleculesPerCell * moleculeMass * kilogramsPerCubicMetre / density);
    system.box = rectangularBox(cells.x * side, cells.y * side, cells.z * side);
    system.model.topology = waterTopology(moleculeCount);
    system.model.settings = waterSettings(system.box, moleculeCount);
    fillLattice(system, cells, side);
    setTemperature(system.velocities, system.model.settings.thermostat.groups.front().degreesOfFreedom);
    return system;
}

} // namespace halite
