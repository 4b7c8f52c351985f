// A CUDA graph: work that is recorded once and then launched many times, each at the cost of one launch.
#pragma once

#include "core/device/stream.hpp"

#include <functional>

namespace halite {

/// Goes through work as Graph::record() does, but only notes its launches, arguments, buffers and waits. That takes a
/// fraction of the time. If two rehearsals are equal, a graph that was recorded after the first still does the work of
/// the second. The rules are those of record(), except that buffers may grow.
class Rehearsal {
public:
    Rehearsal() = default;
    Rehearsal(Stream& stream, const std::function<void()>& work);

    bool operator==(const Rehearsal& other) const { return description_ == other.description_; }
    /// Whether the work should be launched plainly for once, since the launches of a graph cannot be timed.
    bool wantsTiming() const;

private:
    std::vector<std::byte> description_;
    std::vector<Timer*> timers_;
};

/// For a GPU, real or emulated. Both throw GraphError (recording.hpp) if the rules below are broken.
class Graph {
public:
    /// With `early`, a kernel's blocks take their places on the GPU while the kernels before it still run, and wait
    /// there. That hides the latency of a launch, and the kernel's prologue (prologue.hpp). It must not be used with
    /// kernels that wait for another process, which could then find no room on the GPU.
    enum class Launches : std::uint8_t { inTurn, early };

    explicit Graph(Stream& stream, Launches launches = Launches::inTurn);
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;
    ~Graph();

    /// Calls `work` once, and keeps its launches, with their arguments as they are now, in place of running them.
    /// - Another stream must first wait for an event of the graph, and the graph's stream must wait for it at the end.
    /// - No wait may lead into or out of the graph.
    /// - `work` must not allocate, free, or make the host wait or touch a buffer.
    void record(const std::function<void()>& work);
    /// Launches the recorded work. None of its buffers may have been reallocated since.
    void play();

    bool isRecorded() const { return recording_ != nullptr; }
    /// To be called when an argument or a buffer of the recorded work has changed.
    void forget();

private:
    Stream* stream_;
    Launches launches_;
    std::unique_ptr<Recording> recording_;
    gpu::GraphHandle graph_ = nullptr;
    std::vector<Timer*> timers_;
};

} // namespace halite
