#include "core/device/simt_emulator.hpp"

#include "core/base/assert.hpp"

#include <boost/context/fiber.hpp>

#include <vector>

namespace halite::simt::emulator {
namespace {

using boost::context::fiber;

struct Barrier {
    int arrived = 0;
    std::int64_t round = 0;
};

struct Warp {
    Barrier barrier;
    /// One for even rounds and one for odd: a lane may give its next value before the others have read this one.
    std::array<std::array<std::uint32_t, warpWidth>, 2> values{};
};

struct Block {
    int threads = 0;
    std::vector<Warp> warps;
    Barrier barrier;
    std::vector<fiber> schedulers; ///< for each thread, where it yields to
    int running = 0;
    bool progressed = false;
};

thread_local Block* current = nullptr;

void arriveAndWait(Barrier& barrier, int expected)
{
    const std::int64_t round = barrier.round;
    current->progressed = true;
    if (++barrier.arrived == expected) barrier = {.round = round + 1};
    fiber& scheduler = current->schedulers[current->running];
    while (barrier.round == round) scheduler = std::move(scheduler).resume();
}

} // namespace

void run(int blocks, int threads, const std::function<void(int, int)>& kernel)
{
    Block block{.threads = threads, .warps = std::vector<Warp>(threads / warpWidth)};
    block.schedulers.resize(threads);
    current = &block;
    std::vector<fiber> fibers;
    fibers.reserve(threads);
    for (int index = 0; index < threads; index++)
        fibers.emplace_back([&, index](fiber&& scheduler) {
            block.schedulers[index] = std::move(scheduler);
            for (int number = 0; number < blocks; number++) {
                kernel(number, index);
                waitForBlock();
            }
            block.progressed = true;
            return std::move(block.schedulers[index]);
        });
    for (int alive = threads; alive > 0;) {
        block.progressed = false;
        for (block.running = 0; block.running < threads; block.running++)
            if (fiber& thread = fibers[block.running]) {
                thread = std::move(thread).resume();
                if (!thread) alive--;
            }
        const bool everyThreadReachesEveryBarrier = block.progressed;
        HALITE_ASSERT(everyThreadReachesEveryBarrier);
    }
    current = nullptr;
}

int lane()
{
    return current->running % warpWidth;
}

const std::array<std::uint32_t, warpWidth>& shareInWarp(std::uint32_t value)
{
    Warp& warp = current->warps[current->running / warpWidth];
    auto& values = warp.values[warp.barrier.round % 2];
    values[lane()] = value;
    arriveAndWait(warp.barrier, warpWidth);
    return values;
}

void waitForBlock()
{
    arriveAndWait(current->barrier, current->threads);
}

} // namespace halite::simt::emulator
