// How work on a device says that the run cannot go on.
#pragma once

#include "core/device/atomic.hpp"
#include "core/forces/step_parameters.hpp"
#include "physics/pair_terms.hpp"

#include <span>

namespace halite {

/// No sound run comes near this: at 2 fs it is two hundred times the speed of a warm hydrogen.
inline constexpr float longestMove = 1; // nm in one step

/// The greatest of some non-negative floats, and the atom that it belongs to.
struct PackedMaximum {
    std::uint64_t bits = 0; ///< the float's, which order as it does, above the atom's id

    HALITE_INLINE void raise(float value, int id)
    {
        atomic::raise(bits, std::uint64_t(integerIn(value)) << 32 | unsigned(id));
    }
    float value() const { return std::bit_cast<float>(std::uint32_t(bits >> 32)); }
    int atom() const { return int(std::uint32_t(bits)); }
};

/// The first atom that could not be moved. It stays where it was, so positions are always fit to become indices.
struct Fault {
    enum Cause : int { none, forceNotFinite, tooFast, constraintFailed };

    int cause = none;
    int atom = 0;
    std::int64_t step = 0;
    /// No fault, but a warning: the constraint that has turned furthest beyond lincs-warnangle in one step, if any.
    /// It is the squared sine of that angle, and an atom.
    PackedMaximum rotation;

    bool isEmpty() const { return cause == none && rotation.bits == 0; }
};

struct FaultReporter {
    std::span<Fault> fault; ///< empty if nobody is to be told
    const StepClock* clock;
    float warningSine2 = 1; ///< of lincs-warnangle

    HALITE_INLINE void operator()(Fault::Cause cause, int id) const
    {
        if (!fault.empty() && atomic::claim(fault[0].cause, Fault::none, cause)) {
            fault[0].atom = id;
            fault[0].step = clock->step;
        }
    }

    /// `direction` is a constraint's before the step, and `bond` its vector after it, over its length.
    HALITE_INLINE void checkRotation(const Vec3& direction, const Vec3& bond, int id) const
    {
        const float sine2 = std::fmin(norm2(cross(direction, bond)), 1.0F);
        if (!fault.empty() && sine2 > warningSine2) fault[0].rotation.raise(sine2, id);
    }
};

/// A rank's record of them, on the state's device.
class FaultLog {
public:
    FaultLog(Stream& stream, const StepParameters& parameters, double lincsWarnAngle);

    FaultReporter reporter(Launch& launch) { return {launch.write(fault_), parameters_.clock(launch), warningSine2_}; }
    /// It waits for the stream.
    Fault read();
    void clear();

private:
    Stream& stream_;
    const StepParameters& parameters_;
    float warningSine2_;
    Buffer<Fault> fault_, faultOnHost_;
};

} // namespace halite
