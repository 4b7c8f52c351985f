// The forces and energies of one set of positions.
#pragma once

#include "md/energy_names.hpp"
#include "md/run_plan.hpp"
#include "md/streams.hpp"

namespace halite {

struct Evaluation {
    ForceSums sums;
    std::vector<Vec3> forces; ///< in input order, and on the root alone
    std::vector<GroupPairEnergies> groupEnergies;
    std::string pairKernel; ///< for the log
};

/// For all ranks together.
Evaluation evaluate(const System& system, const RunPlan& plan, const Resources& resources);

} // namespace halite
