// Whether the trajectories that a run is to append to can take the frames of its input.
#pragma once

#include "run/restart/start.hpp"

namespace halite {

/// Throws InputError, with the option that has changed and what to do. It touches no file. `record` is the system's.
void checkAppendable(const Start& start, const System& system, const InputRecord& record);

} // namespace halite
