#include "core/device/stream.hpp"

#include "core/device/stream_observer.hpp"

namespace halite {
namespace {

template<class Handle>
void holdHost(const Device& device, Handle handle)
{
    if (!handle) return;
    const ScopedTimer timer(device.timings(), "wait for the GPU");
    if (device.waitPolicy() == WaitPolicy::poll)
        while (!gpu::isDone(handle)) {
        }
    else
        gpu::synchronize(handle);
}

} // namespace

Event::Event(Device& device, const char* name)
    : device_(&device), name_(name), handle_(device.isRealGpu() ? gpu::createEvent(false) : nullptr)
{
}

Event::~Event()
{
    if (handle_) gpu::destroy(handle_);
}

void Event::waitOnHost() const
{
    if (device_->observer() && !device_->observer()->waits(nullptr, *this)) return;
    holdHost(*device_, handle_);
}

Stream::Stream(Device& device, const char* name, Priority priority)
    : device_(&device), name_(name),
      handle_(device.isRealGpu() ? gpu::createStream(name, priority == Priority::high) : nullptr)
{
}

Stream::~Stream()
{
    if (handle_) gpu::destroy(handle_);
}

void Stream::record(Event& event)
{
    if (device_->observer()) device_->observer()->recorded(timeline(), event);
    if (handle_) gpu::record(event.handle_, handle_);
}

void Stream::wait(const Event& event)
{
    if (device_->isCpu()) {
        event.waitOnHost();
        return;
    }
    if (device_->observer() && !device_->observer()->waits(this, event)) return;
    if (handle_) gpu::wait(handle_, event.handle_);
}

void Stream::synchronize()
{
    if (device_->observer() && timeline()) device_->observer()->hostWaited(*this);
    holdHost(*device_, handle_);
}

} // namespace halite
