#include "core/device/recording.hpp"

#include "core/device/stream.hpp"

#include <algorithm>

namespace halite {
namespace {

std::string quoted(const char* name)
{
    return std::string("'") + name + "'";
}

} // namespace

Recording::Recording(Stream& origin, std::vector<std::byte>* rehearsal) : origin_(&origin), rehearsal_(rehearsal)
{
    if (origin.device().isCpu()) throw GraphError("cannot be recorded on a CPU");
    branches_[&origin].timeline = origin.timeline();
}

void Recording::describe(std::span<const std::byte> bytes)
{
    if (rehearsal_) rehearsal_->insert(rehearsal_->end(), bytes.begin(), bytes.end());
}

template<class... Values>
void Recording::describeValues(const Values&... values)
{
    (describe(std::as_bytes(std::span(&values, 1))), ...);
}

void Recording::noteLaunch(const Stream& stream, const char* name)
{
    describeValues('L', &stream, name);
    // CUDA would run such a launch once, at the recording, and leave it out of the graph.
    if (!includes(stream))
        throw GraphError("cannot hold " + quoted(name) + ", since the stream " + quoted(stream.name()) +
                         " has not waited for an event of the graph");
    branches_[&stream].progress[&stream]++;
}

void Recording::noteRecord(const Stream& stream, const EventLabel& event)
{
    describeValues('R', &stream, event.identity);
    if (includes(stream))
        events_[event.identity] = branches_[&stream].progress;
    else
        events_.erase(event.identity);
}

void Recording::noteWait(Stream& stream, const EventLabel& event)
{
    describeValues('W', &stream, event.identity);
    const auto recorded = events_.find(event.identity);
    if (recorded == events_.end())
        throw GraphError("cannot wait for " + quoted(event.name) + ", which was not recorded in it");
    if (!includes(stream)) branches_[&stream] = {{&stream, newIdentity()}, {{&stream, 1}}};
    Progress& progress = branches_[&stream].progress;
    for (const auto& [branch, count] : recorded->second) progress[branch] = std::max(progress[branch], count);
}

void Recording::noteBuffer(const Access& access, const std::shared_ptr<void>& memory)
{
    if (isRehearsal())
        describeValues(access.allocation, access.begin, access.end);
    else if (memory)
        buffers_.try_emplace(memory.get(), UsedBuffer{access.buffer, memory});
}

void Recording::close() const
{
    if (hasReleased_) throw GraphError("cannot free memory");
    Progress joined = branches_.at(origin_).progress;
    for (const auto& [stream, branch] : branches_)
        if (stream != origin_ && joined[stream] < branch.progress.at(stream))
            throw GraphError("ends before the stream " + quoted(stream->name()) + " has been joined");
}

void Recording::add(std::function<void()> work)
{
    if (isRehearsal()) return;
    if (origin_->handle())
        work();
    else
        work_.push_back(std::move(work));
}

void Recording::replay() const
{
    for (const auto& [address, buffer] : buffers_)
        if (buffer.memory.expired())
            throw GraphError("uses " + quoted(buffer.name) + ", which has been reallocated or freed since");
    for (const std::function<void()>& work : beforeLaunch_) work();
    for (const std::function<void()>& work : work_) work();
}

} // namespace halite
