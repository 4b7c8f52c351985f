#include "core/device/device.hpp"

#include "core/device/recording.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <random>

namespace halite {
namespace {

constexpr std::align_val_t cacheLine{64};

} // namespace

Identity newIdentity()
{
    // Each process counts from a random start, which keeps the ranks' identities apart with no message.
    static std::atomic<Identity> latest = [] {
        std::random_device random;
        return std::uniform_int_distribution<Identity>(0, Identity{1} << 63)(random);
    }();
    return ++latest;
}

Device::Device(DeviceKind kind, DeviceOptions options) : kind_(kind), options_(options)
{
    if (isCpu()) return;
    host_ = std::make_unique<Device>(DeviceKind::cpu, options);
    host_->owner_ = this;
    host_->pinned_ = isRealGpu();
}

Device& Device::shareable()
{
    if (!shareable_) {
        shareable_ = std::make_unique<Device>(kind_, options_);
        shareable_->owner_ = owner_;
        shareable_->sharedMemory_ = std::make_unique<SharedMemory>(isRealGpu());
    }
    return *shareable_;
}

std::shared_ptr<void> Device::allocate(std::size_t bytes) const
{
    if (!isRehearsing()) refuseInGraph("allocate memory");
    finishGraphs();
    void* memory = nullptr;
    if (sharedMemory_)
        memory = sharedMemory_->allocate(bytes);
    else if (isRealGpu())
        memory = gpu::allocate(bytes);
    else if (pinned_)
        memory = gpu::allocatePinned(bytes);
    else
        memory = ::operator new(bytes, cacheLine);
    return {memory, [this](void* allocation) { release(allocation); }};
}

void Device::release(void* memory) const noexcept
{
    if (recording()) recording()->noteRelease();
    // Any stream of this Device may still be using the memory. No other Device's can be.
    if (isRealGpu() || pinned_)
        for (gpu::StreamHandle stream : owner_->streams_) drain(stream);
    if (sharedMemory_)
        sharedMemory_->release(memory);
    else if (isRealGpu())
        gpu::release(memory);
    else if (pinned_)
        gpu::releasePinned(memory);
    else
        ::operator delete(memory, cacheLine);
}

gpu::StreamHandle Device::takeStream(const char* name, bool hasHighPriority)
{
    std::vector<gpu::StreamHandle>& streams = owner_->streams_;
    const bool isShared = options_.hasOneStream && !streams.empty();
    streams.push_back(isShared ? streams.front() : gpu::createStream(name, hasHighPriority));
    return streams.back();
}

void Device::releaseStream(gpu::StreamHandle stream) noexcept
{
    drain(stream); // a buffer that is released later can no longer wait for it
    std::vector<gpu::StreamHandle>& streams = owner_->streams_;
    streams.erase(std::ranges::find(streams, stream));
    if (std::ranges::count(streams, stream) == 0) gpu::destroy(stream);
}

void Device::drain(gpu::StreamHandle stream) const noexcept
{
    try {
        finishGraphs();
    } catch (const std::exception&) {
        return; // the GPU has failed, and so runs nothing any more
    }
    gpu::drain(stream);
}

bool Device::poll() const
{
    bool isNeeded = false;
    for (HostProgress* const progress : owner_->progress_) isNeeded |= progress->poll();
    return isNeeded;
}

void Device::graphLaunched() const
{
    for (HostProgress* const progress : owner_->progress_) progress->graphLaunched();
}

void Device::finishGraphs() const
{
    for (HostProgress* const progress : owner_->progress_) progress->finishGraphs();
}

void Device::throwIfFailed() const
{
    if (!owner_->streams_.empty()) gpu::isDone(owner_->streams_.front());
}

bool Device::isRehearsing() const
{
    return recording() && recording()->isRehearsal();
}

void Device::refuseInGraph(const char* action) const
{
    if (recording()) throw GraphError(std::string("cannot ") + action);
}

} // namespace halite
