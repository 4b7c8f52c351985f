#include "physics/dispersion_correction.hpp"

#include "physics/lennard_jones.hpp"
#include "physics/lj_pme.hpp"

#include <numbers>

namespace halite {
namespace {

/// The mean of coefficient(typeA, typeB) over all pairs that are not excluded.
template<class Coefficient>
float meanOf(const Topology& topology, const Coefficient& coefficient)
{
    std::vector<double> atomsOfType(topology.ljTypeCount);
    double sum = 0, pairs = 0; // both count each pair twice
    const auto counts = topology.moleculeCounts();
    for (std::size_t type = 0; type < counts.size(); type++) {
        const MoleculeType& molecule = topology.moleculeTypes[type];
        const auto copies = double(counts[type]);
        for (std::size_t i = 0; i < molecule.atoms.size(); i++) {
            const int ljType = molecule.atoms[i].ljType;
            atomsOfType[ljType] += copies;
            sum -= copies * coefficient(ljType, ljType);
            for (const int j : molecule.exclusions[i]) sum -= copies * coefficient(ljType, molecule.atoms[j].ljType);
            pairs -= copies * double(1 + molecule.exclusions[i].size());
        }
    }
    for (int a = 0; a < topology.ljTypeCount; a++)
        for (int b = 0; b < topology.ljTypeCount; b++) {
            sum += atomsOfType[a] * atomsOfType[b] * coefficient(a, b);
            pairs += atomsOfType[a] * atomsOfType[b];
        }
    return pairs > 0 ? float(sum / pairs) : 0;
}

} // namespace

DispersionTail::DispersionTail(const Model& model)
{
    const InteractionSettings& s = model.settings.interactions;
    if (s.dispersionCorrection == DispersionCorrection::none) return;
    const Topology& topology = model.topology;
    const LjPair mean{meanOf(topology, [&](int a, int b) { return topology.lj(a, b).c6 - meshC6(model, a, b); }),
                      s.correctsRepulsion ? meanOf(topology, [&](int a, int b) { return topology.lj(a, b).c12; }) : 0};
    const LjModifier modifier = ljModifier(s);
    const auto lacking = [&](double r) {
        const PairTerm<double> full = modifiedLj(LjModifier{}, mean, r), kept = modifiedLj(modifier, mean, r);
        return PairTerm<double>{full.forceOverR - kept.forceOverR, full.energy - kept.energy};
    };
    // The integrals of r^2 times the lacking energy and r F. Up to where a switch starts, a constant energy is lacking.
    const double rc = s.vdwCutoff, start = isSwitched(s) ? s.vdwSwitch : rc;
    const double constant = lacking(start).energy;
    double energy = constant * cube(start) / 3 - mean.c6 / (3 * cube(rc)) + mean.c12 / (9 * cube(cube(rc)));
    double moment = -2 * mean.c6 / cube(rc) + 4 * mean.c12 / (3 * cube(cube(rc)));
    constexpr int nodes = 1000;
    for (int node = 0; node < nodes; node++) {
        const double width = (rc - start) / nodes, r = start + (node + 0.5) * width;
        energy += r * r * lacking(r).energy * width;
        moment += r * r * r * r * lacking(r).forceOverR * width;
    }
    const double atoms = model.topology.atomCount(), shells = 2 * std::numbers::pi * atoms * atoms;
    energyTimesVolume_ = shells * energy;
    constantEnergy_ = -atoms / 2 * constant; // an atom is not its own neighbour
    if (s.dispersionCorrection == DispersionCorrection::energyAndPressure) virialTimesVolume_ = -shells * moment / 6;
}

} // namespace halite
