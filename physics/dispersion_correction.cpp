#include "physics/dispersion_correction.hpp"

#include <numbers>

namespace halite {
namespace {

/// Over all pairs that are not excluded.
double meanC6(const Topology& topology)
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
            sum -= copies * topology.lj(ljType, ljType).c6;
            for (const int j : molecule.exclusions[i]) sum -= copies * topology.lj(ljType, molecule.atoms[j].ljType).c6;
            pairs -= copies * double(1 + molecule.exclusions[i].size());
        }
    }
    for (int a = 0; a < topology.ljTypeCount; a++)
        for (int b = 0; b < topology.ljTypeCount; b++) {
            sum += atomsOfType[a] * atomsOfType[b] * topology.lj(a, b).c6;
            pairs += atomsOfType[a] * atomsOfType[b];
        }
    return pairs > 0 ? sum / pairs : 0;
}

} // namespace

DispersionTail::DispersionTail(const Model& model)
{
    const InteractionSettings& s = model.settings.interactions;
    if (s.dispersionCorrection == DispersionCorrection::none) return;
    const double atoms = model.topology.atomCount(), c6 = meanC6(model.topology), rc3 = std::pow(s.vdwCutoff, 3);
    const double beyondCutoff = -2 * std::numbers::pi / 3 * atoms * atoms * c6 / rc3;
    energyTimesVolume_ = beyondCutoff;
    if (s.shiftVdw) {
        // Undoing the shift of every neighbour within the cut-off gives as much again; an atom is not its own.
        energyTimesVolume_ += beyondCutoff;
        constantEnergy_ = atoms / 2 * c6 / (rc3 * rc3);
    }
    if (s.dispersionCorrection == DispersionCorrection::energyAndPressure) virialTimesVolume_ = -beyondCutoff;
}

} // namespace halite
