// Work that is recorded once and then launched many times, each at the cost of one launch.
#pragma once

#include "core/device/stream.hpp"

#include <functional>

namespace halite {

class Graph {
public:
    explicit Graph(Stream& stream) : stream_(&stream) {}
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph();

    /// `work` may use other streams if they wait for this one first, and this one for them last. It must neither
    /// allocate nor hold the host. A real GPU calls it now, for a CUDA graph, and any other device at each play().
    void record(std::function<void()> work);
    void play();

    bool isRecorded() const { return bool(work_); }
    /// For when anything has changed that the work took from the host.
    void forget() { work_ = nullptr; }

private:
    Stream* stream_;
    std::function<void()> work_;
    gpu::GraphHandle graph_ = nullptr;
    std::vector<Timer*> timers_;
};

} // namespace halite
