#include "core/device/timings.hpp"

#include <exception>

namespace halite {
namespace {

/// A prime, so that the sample does not fall in step with the intervals of a run.
constexpr int callsPerSample = 23;
/// The first two calls are sampled, since the very first also loads its kernel.
constexpr int firstSamples = 2;

} // namespace

Timer::~Timer()
{
    if (begin_) gpu::destroy(begin_);
    if (end_) gpu::destroy(end_);
}

void Timer::start(gpu::StreamHandle stream)
{
    stream_ = stream;
    calls_++;
    if (stream && samplesBegun_ >= firstSamples && calls_ - callsAtSample_ < callsPerSample) return;
    if (pending_ && !gpu::isDone(end_)) return;
    samplesBegun_++;
    callsAtSample_ = calls_;
    if (!stream) {
        started_ = std::chrono::steady_clock::now();
        return;
    }
    harvest();
    // A kernel's first launch also loads it, so that sample stands only until there is another.
    if (!warm_ && samples_ == 1) {
        warm_ = true;
        samples_ = 0;
        sampledSeconds_ = 0;
    }
    if (!begin_) {
        begin_ = gpu::createEvent(true);
        end_ = gpu::createEvent(true);
    }
    gpu::record(begin_, stream);
    sampling_ = true;
}

void Timer::stop() noexcept
{
    if (!stream_) {
        sampledSeconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
        samples_++;
    }
    if (!sampling_) return;
    sampling_ = false;
    try {
        gpu::record(end_, stream_);
        pending_ = true;
    } catch (const std::exception&) {
        pending_ = false; // The next call to the failed GPU throws again, outside a destructor.
    }
}

bool Timer::wantsSample() const
{
    constexpr int mostUntimedCalls = 1999; // a prime too
    return samplesBegun_ < firstSamples || calls_ - callsAtSample_ >= mostUntimedCalls;
}

void Timer::harvest()
{
    if (!pending_) return;
    gpu::synchronize(end_);
    sampledSeconds_ += gpu::secondsBetween(begin_, end_);
    samples_++;
    pending_ = false;
}

void Timer::reset()
{
    warm_ = warm_ || samplesBegun_ > 0;
    calls_ = callsAtSample_ = samplesBegun_ = samples_ = 0;
    sampledSeconds_ = 0;
    pending_ = false;
}

double Timer::seconds()
{
    harvest();
    return samples_ == 0 ? 0 : sampledSeconds_ * double(calls_) / double(samples_);
}

Timer* Timings::timer(std::string_view place, std::string_view work)
{
    Timer* const found = &timers_[{place, work}];
    if (recorded_) recorded_->push_back(found);
    return recorded_ ? nullptr : found;
}

void Timings::reset()
{
    for (auto& [key, timer] : timers_) timer.reset();
}

std::vector<TimeSpent> Timings::report()
{
    std::vector<TimeSpent> rows;
    for (auto& [key, timer] : timers_)
        if (timer.calls() > 0)
            rows.push_back({std::string(key.first), std::string(key.second), timer.calls(), timer.seconds()});
    return rows;
}

} // namespace halite
