// The forces and energies of one set of positions.
#pragma once

#include "core/energies.hpp"
#include "md/run_plan.hpp"
#include "md/streams.hpp"

namespace halite {

struct Evaluation {
    ForceSums sums;
    std::vector<Vec3> forces; ///< in input order, and on the root alone
};

/// For all ranks together.
Evaluation evaluate(const System& system, const RunPlan& plan, const Resources& resources);

/// The kinds of energy that a model has.
std::vector<EnergyKind> energyKindsOf(const Model& model);

} // namespace halite
