// A rank's atoms, and all that ties them to each other. It lives on the state's device.
#pragma once

#include "md/constraints/lincs.hpp"
#include "md/run_plan.hpp"
#include "md/virtual_sites/virtual_sites.hpp"

namespace halite {

struct Domain {
    /// It starts with any share of the atoms, and needs a repartition() before all else.
    Domain(const Model& model, const RunPlan& plan, const Routes& routes, Stream& stream,
           const std::vector<AtomRecord>& share);

    /// For all ranks together.
    void repartition(const Box& box);

    HomeAtoms atoms;
    LincsAccuracy lincs;
    Buffer<GroupRule> rules; ///< by kind of atom
    Buffer<Vec3> freeAxes;   ///< for FreeAxes
    ConstraintNetwork network;
    VirtualSites sites;
};

} // namespace halite
