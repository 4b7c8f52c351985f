#include "nbnxm/missed_pairs.hpp"

#include "core/units.hpp"
#include "nbnxm/pair_list.hpp"
#include "physics/electrostatics.hpp"
#include "physics/lennard_jones.hpp"
#include "physics/lj_pme.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <unordered_map>
#include <utility>

namespace halite {
namespace {

using std::numbers::pi;
using Mobility = MissedPairs::Mobility;
using Expansion = MissedPairs::Expansion;

/// V(cutoff - depth) = c0 + c1 depth + c2 depth^2 + c3 depth^3, from potential(r) -> PairTerm.
template<class Potential>
Expansion expandAt(double cutoff, const Potential& potential)
{
    constexpr double step = 1e-3;
    const auto force = [&](double r) { return potential(r).forceOverR * r; };
    return {potential(cutoff).energy, force(cutoff), (force(cutoff - step) - force(cutoff + step)) / (4 * step),
            (force(cutoff - step) - 2 * force(cutoff) + force(cutoff + step)) / (6 * step * step)};
}

/// Rounds to steps of 9%, which keeps the classes few. Down is the cautious way for a mass.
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
    const auto tie = [&](int a, int b, double length) {
        for (const auto& [atom, other] : {std::pair{a, b}, std::pair{b, a}})
            if (molecule.atoms[other].mass > partners[atom].mass) partners[atom] = {molecule.atoms[other].mass, length};
    };
    for (const Constraint& c : molecule.constraints) tie(c.atoms[0], c.atoms[1], c.length);
    for (const Settle& s : molecule.settles)
        tie(s.atoms[0], s.atoms[1], s.lengthOH), tie(s.atoms[0], s.atoms[2], s.lengthOH);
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

Expansion ljExpansion(const Model& model, const Population& a, const Population& b, double weight)
{
    const InteractionSettings& settings = model.settings.interactions;
    const double beta = ljEwaldBeta(settings);
    // A switched potential starts at the third order. The others have lower terms, beside which that one is small.
    const LjModifier modifier = ljModifier(settings);
    const int terms = isSwitched(settings) ? 4 : 3;
    Expansion sum{};
    for (const auto& [typeA, shareA] : a.ljTypes)
        for (const auto& [typeB, shareB] : b.ljTypes) {
            const LjPair& pair = model.topology.lj(typeA, typeB);
            const double c6 = meshC6(model, typeA, typeB);
            const Expansion own = expandAt(settings.vdwCutoff, [&](double r) {
                const PairTerm<double> term = modifiedLj(modifier, pair, r);
                const PairTerm<double> smooth = c6 == 0 ? PairTerm<double>{} : ljMeshShare(beta, r * r);
                return PairTerm<double>{term.forceOverR + c6 * smooth.forceOverR, term.energy + c6 * smooth.energy};
            });
            for (int n = settings.vdwModifier == VdwModifier::none ? 0 : 1; n < terms; n++)
                sum[n] += weight * shareA * shareB * std::abs(own[n]);
        }
    return sum;
}

} // namespace

double occupiedDensity(const System& system)
{
    // Counting the others in each atom's cell makes the mean independent of the cells' size in a uniform gas.
    constexpr double cellWidth = 1; // nm
    constexpr double mostCells = 1 << 20;
    const Vec3d widths = faceDistances(system.box);
    Vec3d cells{};
    for (int d = 0; d < 3; d++) cells[d] = std::clamp(std::floor(widths[d] / cellWidth), 1.0, mostCells);
    std::unordered_map<std::int64_t, int> counts;
    double others = 0;
    for (const Vec3& position : system.positions) {
        const Vec3d s = system.box.fractional(position.as<double>());
        std::int64_t cell = 0;
        for (int d = 0; d < 3; d++)
            cell = cell * std::int64_t(cells[d]) + std::int64_t((s[d] - std::floor(s[d])) * cells[d]);
        others += 2 * counts[cell]++;
    }
    const double atoms = double(system.positions.size()), volume = system.box.volume();
    return std::max(atoms / volume, others / atoms * cells.x * cells.y * cells.z / volume);
}

MissedPairs::MissedPairs(const Model& model, double density, double temperature)
    : settings_(model.settings.interactions), density_(density), temperature_(temperature)
{
    const Topology& topology = model.topology;
    std::vector<Population> populations;
    for (const auto& [mobility, population] : populationsOf(topology))
        mobilities_.push_back(mobility), populations.push_back(population);

    const double beta = ewaldBeta(settings_);
    const Expansion unitCharges =
        expandAt(settings_.coulombCutoff, [&](double r) { return shortRangeCoulomb(settings_, beta, r); });
    for (int first = 0; first < int(populations.size()); first++)
        for (int second = first; second < int(populations.size()); second++) {
            const Population &a = populations[first], &b = populations[second];
            const double weight = first == second ? 0.5 : 1;
            PairClass& pairs = classes_.emplace_back(PairClass{first, second});
            for (int n = 0; n < 3; n++)
                pairs.coulomb[n] =
                    weight * coulombFactor(settings_) * a.absoluteCharge * b.absoluteCharge * std::abs(unitCharges[n]);
            pairs.lj = ljExpansion(model, a, b, weight);
        }
}

double MissedPairs::variance(const Mobility& mobility, double age) const
{
    // Flight is taken to be free, which in a liquid overstates it. Rotation ends in a random direction of the arm.
    const double kTt2 = boltzmann * temperature_ * age * age, randomised = 2 * mobility.arm * mobility.arm / 3;
    const double rotation =
        randomised > 0 ? -randomised * std::expm1(-kTt2 * mobility.rotationInvMass / randomised) : 0;
    return kTt2 / mobility.totalMass + rotation;
}

MissedPairs::Expansion MissedPairs::depthMoments(const PairClass& pairs, double cutoff, double radius, double age) const
{
    const double sigma = std::sqrt(variance(mobilities_[pairs.first], age) + variance(mobilities_[pairs.second], age));
    Expansion moments{};
    if (sigma == 0) return moments;
    const double side = std::cbrt(clusterSize / density_);
    // The tail falls off over sigma, and faster the further out it starts.
    constexpr int nodes = 16;
    const double step = 5 * sigma / (1 + (radius - cutoff) / sigma) / nodes;
    for (int node = 0; node < nodes; node++) {
        const double beyond = (node + 0.5) * step, r = radius + beyond;
        // A pair beyond the radius is still listed if another atom of the cluster is within it.
        const double unlisted = std::min(1.0, 1.0 / clusterSize + beyond / side + side / (6 * r));
        const double z = (r - cutoff) / sigma, tail = std::erfc(z / std::numbers::sqrt2) / 2;
        const double gauss = std::exp(-z * z / 2) / std::sqrt(2 * pi), count = unlisted * 4 * pi * r * r * step;
        moments[0] += count * tail;
        moments[1] += count * sigma * (gauss - z * tail);
        moments[2] += count * sigma * sigma * ((1 + z * z) * tail - z * gauss);
        moments[3] += count * cube(sigma) * ((2 + z * z) * gauss - z * (3 + z * z) * tail);
    }
    return moments;
}

double MissedPairs::energy(double radius, double age) const
{
    double sum = 0;
    for (const PairClass& pairs : classes_) {
        const Expansion coulomb = depthMoments(pairs, settings_.coulombCutoff, radius, age);
        const Expansion lj = settings_.vdwCutoff == settings_.coulombCutoff
                                 ? coulomb
                                 : depthMoments(pairs, settings_.vdwCutoff, radius, age);
        for (int n = 0; n < 4; n++) sum += pairs.coulomb[n] * coulomb[n] + pairs.lj[n] * lj[n];
    }
    return density_ * sum;
}

double MissedPairs::pressure(double radius, double age) const
{
    double force = 0;
    for (const PairClass& pairs : classes_) {
        if (pairs.lj == Expansion{}) continue;
        const Expansion moments = depthMoments(pairs, settings_.vdwCutoff, radius, age);
        force += pairs.lj[1] * moments[0] + 2 * pairs.lj[2] * moments[1] + 3 * pairs.lj[3] * moments[2];
    }
    return barPerPressureUnit * density_ * density_ * force * settings_.vdwCutoff / 3;
}

} // namespace halite
