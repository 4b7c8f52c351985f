// Holds a running simulation's inner list to all pairs, at every step.
#pragma once

#include "md/simulation.hpp"

namespace halite {

struct AuditResult {
    /// A pair counts once for Coulomb and once for Lennard-Jones, and as missed only if it has that interaction.
    double pairsPerStep = 0, missedPerStep = 0;
    /// The energy of each missed pair at its last missed step, summed without signs, in kJ/mol/ps per atom.
    double drift = 0;
    /// The mean pressure of the missed Lennard-Jones forces, without signs, in bar.
    double pressureError = 0;
};

/// Advances a simulation that has one rank, and has done at least one step. The work grows with the atoms squared.
AuditResult auditPairList(Simulation& simulation, int steps);

} // namespace halite
