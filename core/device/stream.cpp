#include "core/device/stream.hpp"

#include "core/device/recording.hpp"

namespace halite {
namespace {

template<class Handle>
void blockHost(const Device& device, Handle handle)
{
    if (!handle) return;
    const ScopedTimer timer(device.timings(), "wait for the GPU");
    while (device.poll() && !gpu::isDone(handle)) {
    }
    if (device.waitPolicy() == WaitPolicy::poll)
        while (!gpu::isDone(handle)) {
        }
    else
        gpu::synchronize(handle);
}

} // namespace

Event::Event(Device& device, const char* name)
    : device_(&device), label_{name, newIdentity()}, handle_(device.isRealGpu() ? gpu::createEvent(false) : nullptr)
{
}

Event::~Event()
{
    if (handle_) gpu::destroy(handle_);
}

void Event::waitOnHost() const
{
    device_->refuseInGraph("make the host wait");
    checkIsOutsideGraph();
    if (device_->observer() && !device_->observer()->waits({}, label_)) return;
    blockHost(*device_, handle_);
}

void Event::checkIsOutsideGraph() const
{
    if (isInGraph_)
        throw GraphError(std::string("holds the latest record of '") + name() +
                         "', so nothing outside it can wait for that");
}

Stream::Stream(Device& device, const char* name, Priority priority)
    : device_(&device), name_(name), identity_(newIdentity()),
      handle_(device.isRealGpu() ? device.takeStream(name, priority == Priority::high) : nullptr)
{
}

Stream::~Stream()
{
    if (handle_) device_->releaseStream(handle_);
}

Timeline Stream::timeline()
{
    if (device_->isCpu()) return {};
    const Recording* const recording = device_->recording();
    return recording && recording->includes(*this) ? recording->timelineOf(*this) : Timeline{this, identity_};
}

void Stream::record(Event& event)
{
    Recording* const recording = device_->recording();
    if (recording) recording->noteRecord(*this, event.label_);
    event.isInGraph_ = recording && recording->includes(*this);
    if (StreamObserver* const observer = device_->observer()) {
        const auto tell = [observer, where = timeline(), label = event.label_] { observer->recorded(where, label); };
        if (event.isInGraph_)
            recording->add(tell);
        else
            tell();
    }
    if (handle_ && !device_->isRehearsing()) gpu::record(event.handle_, handle_);
}

void Stream::wait(const Event& event)
{
    if (device_->isCpu()) {
        event.waitOnHost();
        return;
    }
    StreamObserver* const observer = device_->observer();
    Recording* const recording = device_->recording();
    if (recording && (recording->includes(*this) || event.isInGraph_)) {
        recording->noteWait(*this, event.label_);
        if (observer)
            recording->add([observer, where = timeline(), label = event.label_] { observer->waits(where, label); });
    } else {
        event.checkIsOutsideGraph();
        if (observer && !observer->waits(timeline(), event.label_)) return;
    }
    if (handle_ && !device_->isRehearsing()) gpu::wait(handle_, event.handle_);
}

void Stream::followSends(const Event& ownSend)
{
    Recording* const recording = device_->recording();
    if (!recording) return;
    recording->latestSends[identity_] = &ownSend;
    for (const auto& [stream, sent] : recording->latestSends)
        if (stream != identity_) wait(*sent);
}

void Stream::synchronize()
{
    device_->refuseInGraph("make the host wait");
    if (device_->observer() && !device_->isCpu()) device_->observer()->hostWaited(timeline());
    blockHost(*device_, handle_);
}

} // namespace halite
