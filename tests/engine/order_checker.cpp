#include "tests/engine/order_checker.hpp"

#include "core/device/stream.hpp"

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

namespace halite {
namespace {

constexpr const char* host = "host";

std::string nameOf(const Stream* stream)
{
    return stream ? stream->name() : host;
}

/// A vector clock: for each stream, how many of its launches are known to be done.
using Clock = std::map<std::string, int>;

void learn(Clock& clock, const Clock& other)
{
    for (const auto& [stream, count] : other) clock[stream] = std::max(clock[stream], count);
}

bool conflict(const Access& a, const Access& b)
{
    const bool commute = a.kind == b.kind && a.kind != Access::Kind::write;
    return !commute && std::max(a.begin, b.begin) < std::min(a.end, b.end);
}

} // namespace

void Tracer::launched(const Stream* stream, const char* name)
{
    trace_.push_back({Operation::Type::launch, nameOf(stream), name});
}

void Tracer::accessed(const Access& access)
{
    trace_.back().accesses.push_back(access);
}

void Tracer::recorded(const Stream* stream, const Event& event)
{
    trace_.push_back({Operation::Type::record, nameOf(stream), event.name()});
}

bool Tracer::waits(const Stream* stream, const Event& event)
{
    trace_.push_back({Operation::Type::wait, nameOf(stream), event.name()});
    return true;
}

void Tracer::hostWaited(const Stream& stream)
{
    trace_.push_back({Operation::Type::hostWaitsForStream, host, stream.name()});
}

std::ostream& operator<<(std::ostream& stream, const Race& race)
{
    return stream << "nothing orders " << race.earlier << " and " << race.later << ", which both use '" << race.buffer
                  << "'";
}

std::vector<Race> findRaces(const Trace& trace)
{
    struct Use {
        const Operation* launch;
        int count;
        Access access;
    };
    const auto describe = [](const Operation& launch) { return "'" + launch.name + "' (" + launch.stream + ")"; };
    std::map<std::string, Clock> streams, events;
    std::map<std::uint64_t, std::vector<Use>> uses;
    std::set<Race> races;
    for (const Operation& operation : trace) {
        // Work is issued by the host, so it follows all that the host has waited for.
        Clock& clock = streams[operation.stream];
        learn(clock, streams[host]);
        switch (operation.type) {
        case Operation::Type::record: events[operation.name] = clock; break;
        case Operation::Type::wait: learn(clock, events[operation.name]); break;
        case Operation::Type::hostWaitsForStream: learn(clock, streams[operation.name]); break;
        case Operation::Type::launch: clock[operation.stream]++;
        }
        for (const Access& access : operation.accesses) {
            for (const Use& earlier : uses[access.allocation])
                if (conflict(earlier.access, access) && clock[earlier.launch->stream] < earlier.count)
                    races.insert({access.buffer, describe(*earlier.launch), describe(operation)});
            uses[access.allocation].push_back({&operation, clock[operation.stream], access});
        }
    }
    return {races.begin(), races.end()};
}

} // namespace halite
