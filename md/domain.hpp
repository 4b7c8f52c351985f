// A rank's atoms, with the constraints and virtual sites among them. It lives on the state's device.
#pragma once

#include "md/constraints/lincs.hpp"
#include "md/run_plan.hpp"
#include "md/virtual_sites/virtual_sites.hpp"

namespace halite {

struct Domain {
    /// It starts with any share of the atoms, and needs a repartition() before all else. `parameters` must be on the
    /// stream's device, and outlive this.
    Domain(const Model& model, const RunPlan& plan, const Routes& routes, Stream& stream,
           const StepParameters& parameters, const std::vector<AtomRecord>& share);

    /// Collective.
    void repartition();

    const StepParameters& parameters;
    HomeAtoms atoms;
    FaultLog faults;
    LincsAccuracy lincsAccuracy;
    Buffer<GroupRule> rules; ///< by moltype atom
    Buffer<Vec3> freeAxes;   ///< for FreeAxes
    Lincs lincs;
    VirtualSites sites;
};

} // namespace halite
