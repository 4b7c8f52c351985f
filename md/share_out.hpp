// The way of the atoms from the rank that has read them to their owners.
#pragma once

#include "md/run_plan.hpp"

namespace halite {

/// The atoms of this rank's domain, with each group in one piece. For all ranks together; only the root's system and
/// state need have atoms.
std::vector<AtomRecord> shareOut(const System& system, const RunState& state, const RunPlan& plan,
                                 const Communicator& ranks);

} // namespace halite
