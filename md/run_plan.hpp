// Everything that is decided before step 0. It needs no GPU and no other rank, and every rank decides alike.
#pragma once

#include "domdec/domain_grid.hpp"
#include "md/constraint_groups.hpp"
#include "nbnxm/list_plan.hpp"

#include <optional>

namespace halite {

struct PlanRequest {
    int ranks = 1;
    bool onGpu = false;
    std::optional<int> searchInterval;
    std::optional<Int3> domains;
    bool tunePme = false; ///< whether the mesh may be made finer than the input's
};

struct RunPlan {
    ConstraintGroups groups;
    double density = 0; ///< atoms per nm^3, where there are any
    ListPlan list;
    Reach reach;
    DomainGrid domains;
    Int3 pmeMesh{};
    std::vector<CouplingClass> couplingClasses;

    /// This rank's share of the atoms to start from.
    std::vector<AtomRecord> share(const System& system, const Communicator& ranks) const
    {
        return groups.share(system, couplingClasses, ranks);
    }
};

/// Both throw InputError, naming the cause, for an input that Halite cannot do.
RunPlan planRun(const System& system, const PlanRequest& request);
/// For one evaluation of the forces, whatever the integrator, the coupling and the constraints.
RunPlan planEvaluation(const System& system, const PlanRequest& request);

/// Says what is wrong if a barostat has made the box too small for the plan.
std::optional<std::string> outgrown(const RunPlan& plan, const InteractionSettings& settings, const Box& box);

} // namespace halite
