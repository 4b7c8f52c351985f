#include "nbnxm/missed_pairs.hpp"

#include "core/base/units.hpp"
#include "nbnxm/pair_list.hpp"
#include "physics/electrostatics.hpp"
#include "physics/lennard_jones.hpp"
#include "physics/lj_pme.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <utility>

namespace halite {
namespace {

using std::numbers::pi;
using Mobility = MissedPairs::Mobility;
using Shell = MissedPairs::Shell;

/// Rounds to steps of 9%, which keeps the classes few. Rounding a mass down errs on the safe side.
double coarse(double value, bool down)
{
    constexpr double stepsPerOctave = 8;
    const double steps = std::log2(value) * stepsPerOctave;
    return value > 0 ? std::exp2((down ? std::floor(steps) : std::ceil(steps)) / stepsPerOctave) : 0;
}

struct Partner {
    double mass = 0, distance = 0;
};

std::vector<Partner> heaviestPartners(const MoleculeType& molecule)
{
    std::vector<Partner> partners(molecule.atoms.size());
    const auto addConstraint = [&](int a, int b, double length) {
        for (const auto& [atom, other] : {std::pair{a, b}, std::pair{b, a}})
            if (molecule.atoms[other].mass > partners[atom].mass) partners[atom] = {molecule.atoms[other].mass, length};
    };
    for (const Constraint& c : molecule.constraints) addConstraint(c.atoms[0], c.atoms[1], c.length);
    for (const Settle& s : molecule.settles) {
        addConstraint(s.atoms[0], s.atoms[1], s.lengthOH);
        addConstraint(s.atoms[0], s.atoms[2], s.lengthOH);
    }
    return partners;
}

std::vector<Mobility> mobilitiesOf(const MoleculeType& molecule)
{
    const std::vector<Partner> partners = heaviestPartners(molecule);
    std::vector<Mobility> mobilities(molecule.atoms.size());
    for (std::size_t k = 0; k < mobilities.size(); k++) {
        const double mass = molecule.atoms[k].mass, total = mass + partners[k].mass, lever = partners[k].mass / total;
        if (mass > 0)
            mobilities[k] = {coarse(total, true), coarse(lever / mass, false),
                             coarse(lever * partners[k].distance, false)};
    }
    // A site is taken to move like the lightest of its atoms. Those of water lie closer to its centre than that one.
    for (std::size_t unplaced = molecule.sites.size(), before = 0; unplaced != std::exchange(before, unplaced);)
        for (const VirtualSite& site : molecule.sites) {
            const auto isPlaced = [&](int atom) { return mobilities[atom].totalMass > 0; };
            if (isPlaced(site.site) || !std::ranges::all_of(site.atoms, isPlaced)) continue;
            mobilities[site.site] =
                mobilities[std::ranges::min(site.atoms, {}, [&](int atom) { return molecule.atoms[atom].mass; })];
            unplaced--;
        }
    return mobilities;
}

/// The atoms that move alike, as shares of all atoms.
struct Population {
    double absoluteCharge = 0;
    std::map<int, double> ljTypes;
};

std::map<Mobility, Population> populationsOf(const Topology& topology)
{
    std::map<Mobility, Population> byMobility;
    const auto counts = topology.moleculeCounts();
    for (std::size_t type = 0; type < counts.size(); type++) {
        const MoleculeType& molecule = topology.moleculeTypes[type];
        const std::vector<Mobility> mobilities = mobilitiesOf(molecule);
        const double share = double(counts[type]) / topology.atomCount();
        for (std::size_t k = 0; k < molecule.atoms.size() && share > 0; k++) {
            const Atom& atom = molecule.atoms[k];
            Population& population = byMobility[mobilities[k]];
            population.absoluteCharge += share * std::abs(atom.charge);
            population.ljTypes[atom.ljType] += share;
        }
    }
    return byMobility;
}

/// The sizes of the parameters of the pairs between two populations, weighted by how common those pairs are.
struct PairWeights {
    double charges = 0;
    double c12 = 0;
    double c6 = 0;     ///< beyond what LJ-PME's mesh takes
    double meshC6 = 0; ///< the part that the mesh takes
};

PairWeights weightsOf(const Model& model, const Population& a, const Population& b)
{
    const double once = &a == &b ? 0.5 : 1;
    PairWeights weights{.charges =
                            once * coulombFactor(model.settings.interactions) * a.absoluteCharge * b.absoluteCharge};
    for (const auto& [typeA, shareA] : a.ljTypes)
        for (const auto& [typeB, shareB] : b.ljTypes) {
            const LjPair& pair = model.topology.lj(typeA, typeB);
            const double share = once * shareA * shareB;
            const double onMesh = meshC6(model, typeA, typeB);
            weights.c12 += share * std::abs(pair.c12);
            weights.c6 += share * std::abs(pair.c6 - onMesh);
            weights.meshC6 += share * std::abs(onMesh);
        }
    return weights;
}

/// The potentials of unit parameters in one shell.
struct UnitShell {
    double radius, volume;
    PairTerm<double> charges, c12, c6, meshC6;
};

/// Appends shells from `outer` in to `inner`. They are thinnest at the outside, where most missed pairs are.
void addShells(const InteractionSettings& settings, double outer, double inner, std::vector<UnitShell>& shells)
{
    constexpr int count = 40;
    const auto edge = [&](double k) { return outer * std::pow(inner / outer, cube(k / count)); };
    const LjModifier modifier = ljModifier(settings);
    const double beta = ewaldBeta(settings);
    const double ljBeta = settings.hasLjMesh() ? ljEwaldBeta(settings) : 0;
    for (int k = 0; k < count; k++) {
        const double r = edge(k + 0.5);
        UnitShell shell{r, 4 * pi / 3 * (cube(edge(k)) - cube(edge(k + 1))), shortRangeCoulomb(settings, beta, r)};
        if (r < settings.vdwCutoff) {
            shell.c12 = modifiedLj(modifier, {.c12 = 1}, r);
            shell.c6 = modifiedLj(modifier, {.c6 = 1}, r);
        }
        if (r < settings.vdwCutoff && settings.hasLjMesh()) {
            const PairTerm<double> smooth = ljMeshShare(ljBeta, r * r);
            const bool isShifted = settings.vdwModifier == VdwModifier::potentialShift;
            const double shift = isShifted ? ljMeshShare(ljBeta, std::pow(settings.vdwCutoff, 2)).energy : 0;
            shell.meshC6 = {shell.c6.forceOverR + smooth.forceOverR, shell.c6.energy + smooth.energy - shift};
        }
        shells.push_back(shell);
    }
}

std::vector<UnitShell> unitShells(const InteractionSettings& settings)
{
    // The integral of r^-12 has no end. At this distance any repulsive core holds enough energy to blow a run up.
    const double innermost = std::min(0.02, settings.vdwCutoff / 2);
    std::vector<UnitShell> shells;
    if (settings.coulombCutoff > settings.vdwCutoff)
        addShells(settings, settings.coulombCutoff, settings.vdwCutoff, shells);
    addShells(settings, settings.vdwCutoff, innermost, shells);
    return shells;
}

} // namespace

MissedPairs::MissedPairs(const Model& model, AtomConditions atoms, double clusterSide)
    : atoms_(atoms), clusterSide_(clusterSide)
{
    std::vector<Population> populations;
    for (const auto& [mobility, population] : populationsOf(model.topology)) {
        mobilities_.push_back(mobility);
        populations.push_back(population);
    }
    const std::vector<UnitShell> units = unitShells(model.settings.interactions);
    for (int first = 0; first < int(populations.size()); first++)
        for (int second = first; second < int(populations.size()); second++) {
            const PairWeights weights = weightsOf(model, populations[first], populations[second]);
            PairClass& pairs = classes_.emplace_back(PairClass{first, second});
            for (const UnitShell& unit : units) {
                const auto lj = [&](double PairTerm<double>::* part) {
                    return weights.c12 * std::abs(unit.c12.*part) + weights.c6 * std::abs(unit.c6.*part) +
                           weights.meshC6 * std::abs(unit.meshC6.*part);
                };
                const double energy = weights.charges * std::abs(unit.charges.energy) + lj(&PairTerm<double>::energy);
                const double virial = lj(&PairTerm<double>::forceOverR) * unit.radius * unit.radius;
                if (energy > 0) pairs.energies.push_back({unit.radius, unit.volume * energy});
                if (virial > 0) pairs.virials.push_back({unit.radius, unit.volume * virial});
            }
        }
}

double MissedPairs::variance(const Mobility& mobility, double age) const
{
    // Flight is taken to be free, which in a liquid overstates it. Rotation ends in a random direction of the arm.
    const double kTt2 = boltzmann * atoms_.temperature * age * age, randomised = 2 * mobility.arm * mobility.arm / 3;
    const double rotation =
        randomised > 0 ? -randomised * std::expm1(-kTt2 * mobility.rotationInvMass / randomised) : 0;
    return kTt2 / mobility.totalMass + rotation;
}

double MissedPairs::flight(double age) const
{
    return age * std::sqrt(boltzmann * atoms_.temperature / mobilities_.front().totalMass);
}

double MissedPairs::chanceUnlisted(double distance, double radius, double sigma) const
{
    // The pair was at radius + s at the search, with a density of (radius + s) / distance times a Gaussian. These are
    // that Gaussian's moments in s, from s = 0 on.
    const double z = (radius - distance) / sigma;
    const double tail = std::erfc(z / std::numbers::sqrt2) / 2;
    const double gauss = std::exp(-z * z / 2) / std::sqrt(2 * pi);
    const double first = sigma * (gauss - z * tail);
    const double second = sigma * sigma * ((1 + z * z) * tail - z * gauss);
    const double wasBeyond = (radius * tail + first) / distance;
    // A pair beyond the radius is still listed if another atom of the cluster is within it.
    const double atRadius = 1.0 / clusterSize + clusterSide_ / (6 * radius);
    const double furtherOut = (radius * first + second) / (distance * clusterSide_);
    return std::min({1.0, wasBeyond, atRadius * wasBeyond + furtherOut});
}

double MissedPairs::totalHarm(std::vector<Shell> PairClass::* shells, double radius, double age) const
{
    constexpr double outOfReach = 11; // standard deviations; the chance of that outweighs no core's energy
    double sum = 0;
    for (const PairClass& pairs : classes_) {
        const double sigma =
            std::sqrt(variance(mobilities_[pairs.first], age) + variance(mobilities_[pairs.second], age));
        for (const Shell& shell : pairs.*shells) {
            if (radius - shell.radius >= outOfReach * sigma) break;
            sum += shell.harm * chanceUnlisted(shell.radius, radius, sigma);
        }
    }
    return sum;
}

double MissedPairs::energy(double radius, double age) const
{
    return atoms_.density * totalHarm(&PairClass::energies, radius, age);
}

double MissedPairs::pressure(double radius, double age) const
{
    return barPerPressureUnit * atoms_.density * atoms_.density * totalHarm(&PairClass::virials, radius, age) / 3;
}

} // namespace halite
