// Everything that is decided before step 0. It needs no GPU and no other rank, and every rank decides alike.
#pragma once

#include "core/run_state.hpp"
#include "domdec/domain_grid.hpp"
#include "md/constraint_groups.hpp"
#include "md/site_table.hpp"
#include "nbnxm/list_plan.hpp"
#include "pme/mesh_layout.hpp"

#include <optional>

namespace halite {

struct PlanRequest {
    int ranks = 1;
    bool onGpu = false;
    std::optional<int> searchInterval;
    std::optional<Int3> domains;
    bool tunePme = false;      ///< whether the mesh may be made finer than the input's
    bool reproducible = false; ///< whether two runs on the same hardware and rank and thread counts agree bit for bit
};

struct RunPlan {
    TieTable ties;
    SiteTable sites;
    ConstraintGroups groups;
    std::vector<AtomClass> classes; ///< those that have atoms, sorted
    double density = 0;             ///< atoms per nm^3, where there are any
    ListPlan list;
    Reach reach;
    DomainGrid domains;
    MeshLayout pme;
    bool reproducible = false;
    bool timesFfts = false; ///< whether a CPU's FFTs are chosen by trying them

    /// The input's own start, with the sites in place.
    RunState startOf(const System& system) const;
    /// This rank's share of the molecules, by their order in the input, with each group in one piece.
    std::vector<AtomRecord> share(const System& system, const RunState& state, const Communicator& ranks) const;
};

/// Both throw InputError, naming the cause, for an input that Halite cannot do.
RunPlan planRun(const System& system, const PlanRequest& request);
/// For one evaluation of the forces, whatever the integrator, the coupling and the constraints.
RunPlan planEvaluation(const System& system, const PlanRequest& request);

/// Says what is wrong if a barostat has made the box too small for the plan.
std::optional<std::string> outgrown(const RunPlan& plan, const InteractionSettings& settings, const Box& box);

} // namespace halite
