// The initial distribution of the atoms, from the rank that has read them to their owners.
#pragma once

#include "md/run_plan.hpp"

namespace halite {

/// Collective. Returns the atoms of this rank's domain, with each constraint group whole. Only the root's system and
/// state need to have atoms.
std::vector<AtomRecord> shareOut(const System& system, const RunState& state, const RunPlan& plan,
                                 const Communicator& ranks);

} // namespace halite
