// A place where work runs and memory lives.
#pragma once

#include "core/device/shared_memory.hpp"
#include "core/device/timings.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

namespace halite {

class StreamObserver;

enum class DeviceKind : std::uint8_t {
    cpu, ///< work is done by the time its launch returns
    gpu, ///< the one that gpu::select() chose
    /// Runs the GPU's kernels and schedule on the host, so that both are tested where there is no GPU.
    emulatedGpu,
};

enum class WaitPolicy : std::uint8_t { synchronize, poll };

struct DeviceOptions {
    WaitPolicy wait = WaitPolicy::synchronize;
    Timings* timings = nullptr; ///< null: nothing is timed
    StreamObserver* observer = nullptr;
};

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

    /// The CPU as this device's partner: its memory is pinned if this is a GPU.
    Device& host() { return host_ ? *host_ : *this; }

    /// This device, with memory that other ranks can map.
    Device& shareable();
    /// Of a device that shareable() gave; else null.
    SharedMemory* sharedMemory() const { return sharedMemory_.get(); }

    void* allocate(std::size_t bytes) const;
    void release(void* memory) const noexcept;

private:
    DeviceKind kind_;
    DeviceOptions options_;
    bool pinned_ = false;
    std::unique_ptr<Device> host_, shareable_;
    std::unique_ptr<SharedMemory> sharedMemory_;
};

} // namespace halite
