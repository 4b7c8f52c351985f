#include "core/device/graph.hpp"

#include "core/base/assert.hpp"
#include "core/device/recording.hpp"

#include <algorithm>
#include <utility>

namespace halite {
namespace {

/// While this object lives, the work of a stream's Device is recorded and not run.
class CaptureScope {
public:
    CaptureScope(Stream& stream, Recording& recording, std::vector<Timer*>& timers)
        : stream_(&stream), isCapturing_(stream.handle() && !recording.isRehearsal())
    {
        if (isCapturing_) gpu::beginCapture(stream.handle());
        stream.device().setRecording(&recording);
        if (Timings* const timings = stream.device().timings()) timings->recordInto(&timers);
    }
    CaptureScope(const CaptureScope&) = delete;
    CaptureScope& operator=(const CaptureScope&) = delete;
    ~CaptureScope()
    {
        if (Timings* const timings = stream_->device().timings()) timings->recordInto(nullptr);
        stream_->device().setRecording(nullptr);
        if (isCapturing_) gpu::abandonCapture(stream_->handle());
    }

    void end(gpu::GraphHandle& graph)
    {
        if (std::exchange(isCapturing_, false)) gpu::endCapture(stream_->handle(), graph);
    }

private:
    Stream* stream_;
    bool isCapturing_;
};

} // namespace

Rehearsal::Rehearsal(Stream& stream, const std::function<void()>& work)
{
    stream.device().refuseInGraph("rehearse another graph");
    const ScopedTimer timer(stream.device().timings(), "record a graph");
    Recording recording(stream, &description_);
    const CaptureScope scope(stream, recording, timers_);
    work();
}

bool Rehearsal::wantsTiming() const
{
    return std::ranges::any_of(timers_, &Timer::wantsSample);
}

Graph::Graph(Stream& stream, Launches launches) : stream_(&stream), launches_(launches) {}

Graph::~Graph()
{
    if (graph_) gpu::destroy(graph_);
}

void Graph::record(const std::function<void()>& work)
{
    stream_->device().refuseInGraph("record another graph");
    stream_->device().finishGraphs();
    const ScopedTimer timer(stream_->device().timings(), "record a graph");
    forget();
    timers_.clear();
    auto recording = std::make_unique<Recording>(*stream_);
    recording->startsKernelsEarly = launches_ == Launches::early;
    CaptureScope capture(*stream_, *recording, timers_);
    work();
    recording->close();
    capture.end(graph_);
    recording_ = std::move(recording);
}

void Graph::play()
{
    HALITE_ASSERT(isRecorded());
    stream_->device().refuseInGraph("launch another graph");
    {
        const ScopedTimer timer(stream_->device().timings(), "launch a graph");
        recording_->replay();
        if (stream_->handle()) gpu::launch(graph_, stream_->handle());
        for (Timer* const own : timers_) own->count();
    }
    stream_->device().graphLaunched();
}

void Graph::forget()
{
    recording_.reset();
}

} // namespace halite
