// How work on a device says that the run cannot go on.
#pragma once

#include "core/atomic.hpp"
#include "core/step_clock.hpp"

#include <span>

namespace halite {

/// No sound run comes near this: at 2 fs it is two hundred times the speed of a warm hydrogen.
inline constexpr float longestMove = 1; // nm in one step

/// The first atom that could not be moved. It stays where it was, so positions are always fit to become indices.
struct Fault {
    enum Cause : int { none, forceNotFinite, tooFast, constraintFailed };

    int cause = none;
    int atom = 0;
    std::int64_t step = 0;
};

struct FaultReporter {
    std::span<Fault> fault; ///< empty if nobody is to be told
    StepNumber step;

    HALITE_INLINE void operator()(Fault::Cause cause, int id) const
    {
        if (!fault.empty() && atomic::claim(fault[0].cause, Fault::none, cause))
            fault[0].atom = id, fault[0].step = step();
    }
};

/// Where the host keeps them.
struct FaultLog {
    Buffer<Fault> first;
    const StepClock& clock;

    FaultReporter reporter(Launch& launch) { return {launch.write(first), clock.read(launch)}; }
};

} // namespace halite
