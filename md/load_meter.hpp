// Measures how long a rank's force work takes, leaving out its waits for other ranks.
#pragma once

#include "core/device/device_clock.hpp"
#include "core/forces/atoms.hpp"

namespace halite {

/// What a rank has measured since the last reading.
struct LoadReading {
    double seconds = 0; ///< on a GPU, in proportion to those of its pair kernels
    Period localKernel; ///< in the latest step, on a GPU
};

class LoadMeter {
public:
    explicit LoadMeter(PerLocality<Stream*> streams);

    /// Where the pair kernels of a GPU time themselves.
    Buffer<KernelTimes>* kernelTimes(Locality locality) { return isOnCpu_ ? nullptr : &times_[locality]; }

    /// On a CPU, counts this thread's processor time, which other processes on its core do not change.
    template<class Work>
    void count(const Work& work)
    {
        if (isOnCpu_) seconds_ -= threadSeconds();
        work();
        if (isOnCpu_) seconds_ += threadSeconds();
    }

    /// It waits for both streams.
    LoadReading take();

private:
    static double threadSeconds();

    PerLocality<Stream*> streams_;
    bool isOnCpu_;
    int multiprocessors_;
    double seconds_ = 0;
    PerLocality<Buffer<KernelTimes>> times_;
};

} // namespace halite
