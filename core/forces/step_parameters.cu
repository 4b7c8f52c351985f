#include "core/forces/step_parameters.hpp"

#include "core/device/for_each.hpp"

namespace halite {
namespace {

struct Count {
    StepNumber from;
    int by;
    std::span<std::int64_t> counter;

    HALITE_INLINE void operator()(int /*item*/) const { counter[0] = from() + by; }
};

} // namespace

void StepClock::countOnDevice(bool counts)
{
    if (counts && !counts_) {
        Launch launch(*stream_, "count the step");
        forEach(launch, {0, 1}, Count{read(launch), -1, launch.write(counter_)});
    }
    counts_ = counts;
}

void StepClock::tick()
{
    Launch launch(*stream_, "count the step");
    forEach(launch, {0, 1}, Count{read(launch), 1, launch.write(counter_)});
}

} // namespace halite
