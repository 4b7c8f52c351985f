// The stream-order checker. It follows a run's launches and events, and finds accesses that conflict with nothing to
// order them. It judges what a GPU would be allowed to do, so it needs none.
#pragma once

#include "core/device/stream_observer.hpp"

#include <string>
#include <vector>

namespace halite {

struct Operation {
    enum class Type : std::uint8_t { launch, record, wait, hostWaitsForStream };

    Type type = Type::launch;
    std::string stream; ///< "host" for the host's own
    std::string name;   ///< of the launch, the event or the stream that is waited for
    std::vector<Access> accesses;
};

/// In the order in which the host issued them.
using Trace = std::vector<Operation>;

class Tracer final : public StreamObserver {
public:
    void launched(const Stream* stream, const char* name) override;
    void accessed(const Access& access) override;
    void recorded(const Stream* stream, const Event& event) override;
    bool waits(const Stream* stream, const Event& event) override;
    void hostWaited(const Stream& stream) override;

    const Trace& trace() const { return trace_; }

private:
    Trace trace_;
};

struct Race {
    std::string buffer, earlier, later;

    auto operator<=>(const Race&) const = default;
    friend std::ostream& operator<<(std::ostream& stream, const Race& race);
};

/// Each kind of race once.
std::vector<Race> findRaces(const Trace& trace);

} // namespace halite
