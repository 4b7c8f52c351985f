#include "core/device/graph.hpp"

namespace halite {

Graph::~Graph()
{
    if (graph_) gpu::destroy(graph_);
}

void Graph::record(std::function<void()> work)
{
    work_ = std::move(work);
    if (!stream_->handle()) return;
    Timings* const timings = stream_->device().timings();
    const ScopedTimer timer(timings, "record a graph");
    timers_.clear();
    if (timings) timings->recordInto(&timers_);
    gpu::beginCapture(stream_->handle());
    work_();
    gpu::endCapture(stream_->handle(), graph_);
    if (timings) timings->recordInto(nullptr);
}

void Graph::play()
{
    if (!stream_->handle()) {
        work_();
        return;
    }
    const ScopedTimer timer(stream_->device().timings(), "launch a graph");
    gpu::launch(graph_, stream_->handle());
    for (Timer* const own : timers_) own->count();
}

} // namespace halite
