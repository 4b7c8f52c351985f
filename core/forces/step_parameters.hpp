// The number of the step, for work that may be replayed and so cannot have it as an argument.
#pragma once

#include "core/device/launch.hpp"

namespace halite {

struct StepNumber {
    std::int64_t given = 0;
    const std::int64_t* counter = nullptr; ///< if there is one, it holds

    HALITE_INLINE std::int64_t operator()() const { return counter ? *counter : given; }
};

class StepClock {
public:
    /// It counts in `stream`.
    StepClock(Stream& stream, std::int64_t step) : stream_(&stream), step_(step), counter_(stream.device(), "step", 1)
    {
    }

    std::int64_t step() const { return step_; }
    void advance() { step_++; }
    /// The next step must not count on the device.
    void goBackTo(std::int64_t step) { step_ = step; }

    /// While the clock counts on the device, work reads the step there, and each step needs one tick() before that.
    void countOnDevice(bool counts);
    bool countsOnDevice() const { return counts_; }
    void tick();

    StepNumber read(Launch& launch) const { return {step_, counts_ ? launch.read(counter_).data() : nullptr}; }

private:
    Stream* stream_;
    std::int64_t step_;
    bool counts_ = false;
    Buffer<std::int64_t> counter_;
};

} // namespace halite
