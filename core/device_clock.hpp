// Time as work on a device sees it. Unlike events, it costs no launch, and goes on working in a replay.
#pragma once

#include "core/atomic.hpp"

#include <chrono>

namespace halite {

/// In ns. All the work of one device reads the same clock.
HALITE_INLINE std::uint64_t deviceTime()
{
#ifdef __CUDA_ARCH__
    std::uint64_t now = 0; // NOLINT(misc-const-correctness): the instruction sets it
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
#else
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
}

/// By deviceTime(). An end that has not been reached is 0.
struct Period {
    std::uint64_t begin = 0, end = 0;

    double seconds() const { return begin > 0 && end > begin ? 1e-9 * double(end - begin) : 0; }
    Period within(const Period& other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
};

struct KernelTimes {
    unsigned long long blockTime = 0; ///< in ns, summed over the blocks of all launches
    Period latest;                    ///< of the last launch
};

/// Has a sample of a kernel's blocks time themselves. The time that a block spends queueing does not count, so other
/// streams and other processes on the GPU hardly change the sum.
class BlockTimer {
public:
    /// It does nothing if `times` is null.
    BlockTimer(KernelTimes* times, int blocks) : times_(times)
    {
        constexpr int mostSamples = 1024; // they share one address
        while (blocks / stride_ > mostSamples) stride_ *= 2;
    }

    // For one thread of each block. Taking the start off at once saves keeping it in a register.
    HALITE_INLINE void start(int block) const
    {
        if (!isSampled(block)) return;
        const std::uint64_t now = deviceTime();
        if (block == 0) times_->latest.begin = now;
        atomic::add(times_->blockTime, 0 - now * stride_);
    }
    HALITE_INLINE void stop(int block) const
    {
        if (!isSampled(block)) return;
        const std::uint64_t now = deviceTime();
        atomic::raise(times_->latest.end, now);
        atomic::add(times_->blockTime, now * stride_);
    }

private:
    HALITE_INLINE bool isSampled(int block) const { return times_ && (block & (stride_ - 1)) == 0; }

    KernelTimes* times_;
    int stride_ = 1;
};

} // namespace halite
