#include "core/device.hpp"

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

void* Device::allocate(std::size_t bytes) const
{
    if (isRealGpu()) return gpu::allocate(bytes);
    return pinned_ ? gpu::allocatePinned(bytes) : ::operator new(bytes, cacheLine);
}

void Device::release(void* memory) const noexcept
{
    if (isRealGpu())
        gpu::release(memory);
    else if (pinned_)
        gpu::releasePinned(memory);
    else
        ::operator delete(memory, cacheLine);
}

} // namespace halite
