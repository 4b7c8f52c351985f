#include "core/device/launch.hpp"

#include <algorithm>

namespace halite {

Launch::Launch(Stream& stream, const char* name)
    : name_(name), handle_(stream.handle()), observer_(stream.device().observer()),
      timer_(stream.device().timings(), name, stream.name(), handle_)
{
    if (observer_) observer_->launched(stream.timeline(), name);
}

Launch::Launch(Device& host, const char* name) : name_(name), observer_(host.observer()), timer_(host.timings(), name)
{
    HALITE_ASSERT(host.isCpu());
    if (observer_) observer_->launched(nullptr, name);
}

void Launch::copy(std::span<std::byte> to, std::span<const std::byte> from) const
{
    HALITE_ASSERT(to.size() == from.size());
    if (handle_ && !from.empty())
        gpu::copy(handle_, to.data(), from.data(), from.size());
    else
        std::ranges::copy(from, to.begin());
}

void Launch::clear(std::span<std::byte> memory) const
{
    if (handle_)
        gpu::clear(handle_, memory.data(), memory.size());
    else
        std::ranges::fill(memory, std::byte{0});
}

} // namespace halite
