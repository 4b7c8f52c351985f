// What the stream-order checker predicts, shown on a real GPU by holding one stream back.
#include "core/device/for_each.hpp"
#include "tests/engine/backends.hpp"
#include "tests/engine/reference.hpp"
#include "tests/engine/systems.hpp"

#include <string_view>

namespace halite {
namespace {

struct Dawdle {
    HALITE_INLINE void operator()(int /*item*/) const
    {
#ifdef __CUDA_ARCH__
        constexpr long long cycles = 40'000'000; // some 20 ms, against steps of well under one
        for (const long long start = clock64(); clock64() - start < cycles;) {
        }
#endif
    }
};

/// Delays one kind of launch, and may leave out the waits for one event. It starts idle, while kernels are loaded.
class Saboteur final : public StreamObserver {
public:
    std::string_view delayedLaunch, ignoredEvent;

    void launched(const Timeline& timeline, const char* name) override
    {
        if (!timeline.stream || name != delayedLaunch) return;
        const Launch launch(*timeline.stream, "delay");
        forEach(launch, Range{0, 1}, Dawdle{});
    }
    bool waits(const Timeline& /*timeline*/, const EventLabel& event) override { return event.name != ignoredEvent; }
};

class Delay : public BackendTest {
protected:
    void SetUp() override
    {
        BackendTest::SetUp();
        if (!IsSkipped() && ranks.size() < 2) GTEST_SKIP() << "it takes two ranks";
    }

    std::vector<Vec3> forcesWith(std::string_view delayedLaunch, std::string_view ignoredEvent = {}) const
    {
        const System system = chainInWater(3000);
        Saboteur saboteur;
        Device device(GetParam().kind, DeviceOptions{.observer = &saboteur});
        Simulation simulation(system, planRun(system, request()), resources(device));
        for (int step = 0; step < 3; step++) simulation.advance();
        saboteur.delayedLaunch = delayedLaunch;
        saboteur.ignoredEvent = ignoredEvent;
        // A plain step would run as a CUDA graph, out of the saboteur's reach.
        simulation.advance(StepRequest{.forces = true});
        return onEveryRank(simulation.advance(StepRequest{.forces = true}).forces);
    }
};

/// Atomic additions come in any order, so two runs differ by rounding.
constexpr double sameForces = 2e-5;

TEST_P(Delay, OfTheLocalPositionsSpoilsTheForcesOnlyWithoutTheWait)
{
    const std::vector<Vec3> right = forcesWith("");
    EXPECT_LT(relativeRms(forcesWith("local x+q in"), right), sameForces);
    EXPECT_GT(relativeRms(forcesWith("local x+q in", "misc_ops_and_local_H2D_done"), right), 100 * sameForces);
}

TEST_P(Delay, OfAnyStreamChangesNothing)
{
    const std::vector<Vec3> right = forcesWith("");
    for (const char* launch :
         {"local x H2D", "halo x pack", "halo x H2D", "pair kernel", "halo f D2H", "halo f H2D", "halo f pack",
          "mesh pack", "listed forces", "rolling prune", "spread", "gather", "reduce forces", "update"})
        EXPECT_LT(relativeRms(forcesWith(launch), right), sameForces) << launch;
}

INSTANTIATE_TEST_SUITE_P(, Delay, testing::Values(realGpu, realGpuWithHostState), testing::PrintToStringParamName());

} // namespace
} // namespace halite
