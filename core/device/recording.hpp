// The contents of a Graph, and the rules of CUDA's stream capture, which hold on the emulated GPU too.
#pragma once

#include "core/device/stream_observer.hpp"

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace halite {

class Event;

/// Work that a CUDA graph cannot hold, or a graph that is out of date. The fault is the program's, not the input's.
class GraphError : public std::logic_error {
public:
    explicit GraphError(const std::string& fault) : std::logic_error("a CUDA graph " + fault) {}
};

/// While a Graph is being recorded, its Device's streams, launches and buffers report to this object.
/// The methods throw GraphError if a rule is broken.
class Recording {
public:
    /// The graph will be launched in `origin`. With a `rehearsal`, the work is described there, and CUDA sees none of
    /// it.
    explicit Recording(Stream& origin, std::vector<std::byte>* rehearsal = nullptr);

    bool isRehearsal() const { return rehearsal_ != nullptr; }
    /// Adds to the description of a rehearsal.
    void describe(std::span<const std::byte> bytes);

    /// A stream is part of the graph once it has waited for an event that was recorded in the graph.
    bool includes(const Stream& stream) const { return branches_.contains(&stream); }
    /// A branch of a graph is not ordered with the other work of the stream in which it was recorded.
    Timeline timelineOf(const Stream& stream) const { return branches_.at(&stream).timeline; }

    void noteLaunch(const Stream& stream, const char* name);
    void noteRecord(const Stream& stream, const EventLabel& event);
    void noteWait(Stream& stream, const EventLabel& event);
    void noteBuffer(const Access& access, const std::shared_ptr<void>& memory);
    /// A destructor cannot throw, so close() reports this.
    void noteRelease() noexcept { hasReleased_ = true; }
    /// Ends the recording. The origin must have waited for the work of every other stream.
    void close() const;

    /// The emulated GPU keeps `work` for replay(). A real GPU calls it now, and CUDA captures what it launches.
    void add(std::function<void()> work);
    /// Keeps `work`, which the host does before each launch of the graph, on a real GPU too.
    void addToEachLaunch(std::function<void()> work) { beforeLaunch_.push_back(std::move(work)); }
    /// Checks that the buffers are still where they were, and runs the work that has been kept.
    void replay() const;

    bool startsKernelsEarly = false;              ///< see Graph::Launches
    std::map<Identity, const Event*> latestSends; ///< by stream; see Stream::followSends()

private:
    /// A vector clock: how many operations of each branch come before some point.
    using Progress = std::map<const Stream*, int>;

    struct Branch {
        Timeline timeline;
        Progress progress;
    };

    struct UsedBuffer {
        const char* name;
        std::weak_ptr<void> memory;
    };

    template<class... Values>
    void describeValues(const Values&... values);

    Stream* origin_;
    std::vector<std::byte>* rehearsal_;
    std::map<const Stream*, Branch> branches_;
    std::map<Identity, Progress> events_;
    std::map<const void*, UsedBuffer> buffers_;
    std::vector<std::function<void()>> beforeLaunch_, work_;
    bool hasReleased_ = false;
};

} // namespace halite
