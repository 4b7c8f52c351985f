#include "core/device/launch.hpp"

#include "core/device/recording.hpp"

#include <algorithm>

namespace halite {
namespace {

/// CUDA may wait for the GPU within a launch, as when it loads a kernel. No graph may be waiting for the host then.
gpu::StreamHandle readyHandleOf(const Stream& stream)
{
    stream.device().finishGraphs();
    return stream.handle();
}

} // namespace

Launch::Launch(Stream& stream, const char* name)
    : name_(name), handle_(readyHandleOf(stream)), observer_(stream.device().observer()),
      recording_(stream.device().recording()), timer_(stream.device().timings(), name, stream.name(), handle_)
{
    if (recording_) recording_->noteLaunch(stream, name);
    if (observer_)
        run([observer = observer_, timeline = stream.timeline(), name] { observer->launched(timeline, name); });
}

Launch::Launch(Device& host, const char* name) : name_(name), observer_(host.observer()), timer_(host.timings(), name)
{
    HALITE_ASSERT(host.isCpu());
    host.refuseInGraph("hold work of the host");
    if (observer_) observer_->launched({}, name);
}

bool Launch::startsEarly() const
{
    return recording_ && recording_->startsKernelsEarly;
}

bool Launch::isRehearsal() const
{
    return recording_ && recording_->isRehearsal();
}

void Launch::describe(std::span<const std::byte> bytes) const
{
    recording_->describe(bytes);
}

void Launch::copy(std::span<std::byte> to, std::span<const std::byte> from) const
{
    HALITE_ASSERT(to.size() == from.size());
    if (rehearses(to, from)) return;
    if (handle_ && !from.empty())
        gpu::copy(handle_, to.data(), from.data(), from.size());
    else
        run([=] { std::ranges::copy(from, to.begin()); });
}

void Launch::clear(std::span<std::byte> memory) const
{
    if (rehearses(memory)) return;
    if (handle_)
        gpu::clear(handle_, memory.data(), memory.size());
    else
        run([=] { std::ranges::fill(memory, std::byte{0}); });
}

void Launch::declare(const Access& access) const
{
    if (observer_) run([observer = observer_, access] { observer->accessed(access); });
}

void Launch::raisesFlag(Identity flag) const
{
    if (observer_) run([observer = observer_, flag] { observer->raisedFlag(flag); });
}

void Launch::awaitsFlag(Identity flag) const
{
    if (observer_) run([observer = observer_, flag] { observer->awaitedFlag(flag); });
}

void Launch::declare(const Access& access, const std::shared_ptr<void>& memory) const
{
    if (recording_) recording_->noteBuffer(access, memory);
    declare(access);
}

void Launch::addToGraph(std::function<void()> work) const
{
    recording_->add(std::move(work));
}

} // namespace halite
