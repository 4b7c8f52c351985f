// A place where work runs and memory lives.
#pragma once

#include "core/device/host_progress.hpp"
#include "core/device/shared_memory.hpp"
#include "core/device/stream_observer.hpp"
#include "core/device/timings.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace halite {

class Recording;

enum class DeviceKind : std::uint8_t {
    cpu, ///< work is done by the time its launch returns
    gpu, ///< the GPU that gpu::select() chose
    /// Runs the GPU's kernels and schedule on the host, so that both are tested where there is no GPU.
    emulatedGpu,
};

enum class WaitPolicy : std::uint8_t { synchronize, poll };

struct DeviceOptions {
    WaitPolicy wait = WaitPolicy::synchronize;
    Timings* timings = nullptr; ///< null: nothing is timed
    StreamObserver* observer = nullptr;
    /// Whether all Streams are one stream of CUDA's, so that their work runs in the order of its launches. It suits a
    /// run on one rank that shares its GPU with many others.
    bool hasOneStream = false;
};

/// A process may have many Devices on one GPU, and none waits for another's work. One thread at a time may use each.
class Device {
public:
    explicit Device(DeviceKind kind, DeviceOptions options = {});
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    ~Device() = default;

    DeviceKind kind() const { return kind_; }
    bool isCpu() const { return kind_ == DeviceKind::cpu; }
    bool isRealGpu() const { return kind_ == DeviceKind::gpu; }
    WaitPolicy waitPolicy() const { return options_.wait; }
    Timings* timings() const { return options_.timings; }
    StreamObserver* observer() const { return options_.observer; }

    /// The CPU that drives this device. Its memory is pinned if this device is a GPU.
    Device& host() { return host_ ? *host_ : *this; }

    /// This device, with memory that other ranks can map.
    Device& shareable();
    /// Null unless this device came from shareable().
    SharedMemory* sharedMemory() const { return sharedMemory_.get(); }

    /// Every stream may use the memory at once. Releasing it makes the host wait for this Device's streams.
    std::shared_ptr<void> allocate(std::size_t bytes) const;

    /// The graph that is being recorded, or null.
    Recording* recording() const { return owner_->recording_; }
    void setRecording(Recording* recording) { owner_->recording_ = recording; }
    /// Whether that recording is a Rehearsal.
    bool isRehearsing() const;
    /// Throws GraphError if a graph is being recorded. `action` completes "a CUDA graph cannot".
    void refuseInGraph(const char* action) const;

    // These call each HostProgress that has been added, and do nothing without one.
    void add(HostProgress& progress) { owner_->progress_.push_back(&progress); }
    void remove(HostProgress& progress) noexcept { std::erase(owner_->progress_, &progress); }
    bool poll() const;
    void graphLaunched() const;
    void finishGraphs() const;

    /// Throws RunError if work on the GPU has failed. It does not wait.
    void throwIfFailed() const;

private:
    friend class Stream;

    gpu::StreamHandle takeStream(const char* name, bool hasHighPriority);
    void releaseStream(gpu::StreamHandle stream) noexcept;
    /// Waits for a stream, for destructors. A failure shows at the next call.
    void drain(gpu::StreamHandle stream) const noexcept;
    void release(void* memory) const noexcept;

    DeviceKind kind_;
    DeviceOptions options_;
    bool pinned_ = false;
    Device* owner_ = this; ///< the device whose host() or shareable() this is; it keeps the next three members
    std::vector<gpu::StreamHandle> streams_;
    Recording* recording_ = nullptr;
    std::vector<HostProgress*> progress_;
    std::unique_ptr<Device> host_, shareable_;
    std::unique_ptr<SharedMemory> sharedMemory_;
};

} // namespace halite
