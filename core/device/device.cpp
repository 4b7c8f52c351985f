#include "core/device/device.hpp"

#include <new>

namespace halite {
namespace {

constexpr std::align_val_t cacheLine{64};

} // namespace

Device::Device(DeviceKind kind, DeviceOptions options) : kind_(kind), options_(options)
{
    if (isCpu()) return;
    host_ = std::make_unique<Device>(DeviceKind::cpu, options);
    host_->pinned_ = isRealGpu();
}

Device& Device::shareable()
{
    if (!shareable_) {
        shareable_ = std::make_unique<Device>(kind_, options_);
        shareable_->sharedMemory_ = std::make_unique<SharedMemory>(isRealGpu());
    }
    return *shareable_;
}

void* Device::allocate(std::size_t bytes) const
{
    if (sharedMemory_) return sharedMemory_->allocate(bytes);
    if (isRealGpu()) return gpu::allocate(bytes);
    return pinned_ ? gpu::allocatePinned(bytes) : ::operator new(bytes, cacheLine);
}

void Device::release(void* memory) const noexcept
{
    if (sharedMemory_)
        sharedMemory_->release(memory);
    else if (isRealGpu())
        gpu::release(memory);
    else if (pinned_)
        gpu::releasePinned(memory);
    else
        ::operator delete(memory, cacheLine);
}

} // namespace halite
