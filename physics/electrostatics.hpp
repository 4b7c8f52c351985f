// The constants of each kind of electrostatics, worked out once from the settings.
#pragma once

#include "core/model/system.hpp"
#include "physics/pair_terms.hpp"

namespace halite {

/// 1 / (4 pi epsilon_0 epsilon_r), in kJ nm/mol/e^2.
double coulombFactor(const InteractionSettings& settings);

/// The Ewald splitting parameter, in 1/nm, for which erfc(beta rcoulomb) is ewald-rtol.
double ewaldBeta(const InteractionSettings& settings);

/// The short-range interaction of two unit charges, with no regard for the cut-off. It is exact and slow.
PairTerm<double> shortRangeCoulomb(const InteractionSettings& settings, double beta, double r);

/// The kernels' evaluator. For PME it has the lowest degree whose error is less than what the cut-off neglects.
AnyCoulomb coulombEvaluator(const Model& model);

/// The Ewald or reaction-field self energy of all charges, which counts as short-range energy.
double coulombSelfEnergy(const Model& model);

double totalCharge(const Topology& topology);

} // namespace halite
