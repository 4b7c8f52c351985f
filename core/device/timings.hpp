// Where the time goes: on the host by the clock, on a GPU by events.
#pragma once

#include "core/device/gpu_runtime.hpp"

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace halite {

/// The time spent in one kind of work. Events cost a GPU a few microseconds each, so there only a sample is timed.
class Timer {
public:
    Timer() = default;
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

    /// `stream` is null for work on the host.
    void start(gpu::StreamHandle stream);
    void stop() noexcept;
    void reset();
    /// Counts a call that is not timed.
    void count() { calls_++; }

    /// Whether too many of the calls have only been counted.
    bool wantsSample() const;

    std::int64_t calls() const { return calls_; }
    /// Waits for a sample that is still running.
    double seconds();

private:
    void harvest();

    std::int64_t calls_ = 0, callsAtSample_ = 0;
    std::int64_t samplesBegun_ = 0, samples_ = 0;
    double sampledSeconds_ = 0;
    std::chrono::steady_clock::time_point started_;
    gpu::StreamHandle stream_ = nullptr;
    gpu::EventHandle begin_ = nullptr, end_ = nullptr;
    bool sampling_ = false, pending_ = false, warm_ = false;
};

struct TimeSpent {
    std::string place; ///< "host", or a stream
    std::string work;
    std::int64_t calls = 0;
    double seconds = 0;
};

class Timings {
public:
    /// Both names must outlive this object. Returns null while a CUDA graph is being recorded.
    Timer* timer(std::string_view place, std::string_view work);
    /// While a CUDA graph is being recorded, the timers of its launches are appended to `timers`. Null ends that.
    void recordInto(std::vector<Timer*>* timers) { recorded_ = timers; }
    void reset();
    std::vector<TimeSpent> report();

private:
    std::map<std::pair<std::string_view, std::string_view>, Timer> timers_;
    std::vector<Timer*>* recorded_ = nullptr;
};

/// Shows a scope in Nsight.
class ProfilerRange {
public:
    explicit ProfilerRange(const char* name) { gpu::beginRange(name); }
    ProfilerRange(const ProfilerRange&) = delete;
    ProfilerRange& operator=(const ProfilerRange&) = delete;
    ~ProfilerRange() { gpu::endRange(); }
};

/// Times a scope, unless `timings` is null, and shows it in Nsight.
class ScopedTimer {
public:
    ScopedTimer(Timings* timings, const char* work, const char* place = "host", gpu::StreamHandle stream = nullptr)
        : range_(work), timer_(timings ? timings->timer(place, work) : nullptr)
    {
        if (timer_) timer_->start(stream);
    }
    ScopedTimer(const ScopedTimer&) = delete;
    ScopedTimer& operator=(const ScopedTimer&) = delete;
    ~ScopedTimer()
    {
        if (timer_) timer_->stop();
    }

private:
    ProfilerRange range_;
    Timer* timer_;
};

} // namespace halite
