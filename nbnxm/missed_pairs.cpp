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

/// A spherical shell. The radius is in nm, and the volume in nm^3.
struct Layer {
    double radius, volume;
};

/// The shells within a cut-off, from the outside in. They are thinnest at the outside, where most missed pairs are.
std::vector<Layer> layersWithin(double cutoff)
{
    constexpr int count = 40;
    // The integral of r^-12 has no end. At this distance any repulsive core holds enough energy to blow a run up.
    const double innermost = std::min(0.02, cutoff / 2);
    const auto edge = [&](double k) { return cutoff * std::pow(innermost / cutoff, cube(k / count)); };
    std::vector<Layer> layers(count);
    for (int k = 0; k < count; k++) layers[k] = {edge(k + 0.5), 4 * pi / 3 * (cube(edge(k)) - cube(edge(k + 1)))};
    return layers;
}

/// The shells of two unit charges.
std::vector<Shell> coulombShells(const InteractionSettings& settings, const Split& split)
{
    const double beta = ewaldBeta(settings);
    std::vector<Shell> shells;
    for (const auto& [radius, volume] : layersWithin(realSpaceCutoff(settings, split)))
        shells.push_back({radius, volume * std::abs(shortRangeCoulomb(settings, split, beta, radius).energy)});
    return shells;
}

/// The Lennard-Jones potentials of unit parameters in one shell.
struct LjShell : Layer {
    PairTerm<double> c12, c6, meshC6;
};

std::vector<LjShell> ljShells(const InteractionSettings& settings)
{
    const LjModifier modifier = ljModifier(settings);
    const double ljBeta = settings.hasLjMesh() ? ljEwaldBeta(settings) : 0;
    std::vector<LjShell> shells;
    for (const Layer& layer : layersWithin(settings.vdwCutoff)) {
        const double r = layer.radius;
        LjShell shell{layer, modifiedLj(modifier, {.c12 = 1}, r), modifiedLj(modifier, {.c6 = 1}, r)};
        if (settings.hasLjMesh()) {
            const PairTerm<double> smooth = ljMeshShare(ljBeta, r * r);
            const bool isShifted = settings.vdwModifier == VdwModifier::potentialShift;
            const double shift = isShifted ? ljMeshShare(ljBeta, std::pow(settings.vdwCutoff, 2)).energy : 0;
            shell.meshC6 = {shell.c6.forceOverR + smooth.forceOverR, shell.c6.energy + smooth.energy - shift};
        }
        shells.push_back(shell);
    }
    return shells;
}

} // namespace

MissedPairs::MissedPairs(const Model& model, const Split& split, AtomConditions atoms, double clusterSide)
    : atoms_(atoms), clusterSide_(clusterSide)
{
    std::vector<Population> populations;
    for (const auto& [mobility, population] : populationsOf(model.topology)) {
        mobilities_.push_back(mobility);
        populations.push_back(population);
    }
    const std::vector<Shell> ofCharges = coulombShells(model.settings.interactions, split);
    const std::vector<LjShell> ofLj = ljShells(model.settings.interactions);
    for (int first = 0; first < int(populations.size()); first++)
        for (int second = first; second < int(populations.size()); second++) {
            const PairWeights weights = weightsOf(model, populations[first], populations[second]);
            PairClass& pairs = classes_.emplace_back(PairClass{first, second});
            for (const Shell& unit : ofCharges)
                if (weights.charges > 0) pairs.coulombEnergies.push_back({unit.radius, weights.charges * unit.harm});
            for (const LjShell& unit : ofLj) {
                const auto lj = [&](double PairTerm<double>::* part) {
                    return weights.c12 * std::abs(unit.c12.*part) + weights.c6 * std::abs(unit.c6.*part) +
                           weights.meshC6 * std::abs(unit.meshC6.*part);
                };
                const double energy = lj(&PairTerm<double>::energy);
                const double virial = lj(&PairTerm<double>::forceOverR) * unit.radius * unit.radius;
                if (energy > 0) pairs.ljEnergies.push_back({unit.radius, unit.volume * energy});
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

double MissedPairs::coulombEnergy(double radius, double age) const
{
    return atoms_.density * totalHarm(&PairClass::coulombEnergies, radius, age);
}

double MissedPairs::ljEnergy(double radius, double age) const
{
    return atoms_.density * totalHarm(&PairClass::ljEnergies, radius, age);
}

double MissedPairs::pressure(double radius, double age) const
{
    return barPerPressureUnit * atoms_.density * atoms_.density * totalHarm(&PairClass::virials, radius, age) / 3;
}

} // namespace halite
