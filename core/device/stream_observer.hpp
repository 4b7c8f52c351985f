// A witness to everything that is launched, touched, recorded and waited for.
#pragma once

#include <cstddef>
#include <cstdint>

namespace halite {

class Event;
class Stream;

struct Access {
    enum class Kind : std::uint8_t {
        read,
        write,
        accumulate ///< atomic additions, which need no order among themselves
    };
    Kind kind = Kind::read;
    std::uint64_t allocation = 0; ///< never reused
    const char* buffer = "";
    std::size_t begin = 0, end = 0; ///< in elements
};

/// In every call, a null stream stands for the host. So do the streams of a CPU, which run on it at once.
class StreamObserver {
public:
    virtual ~StreamObserver() = default;

    virtual void launched(const Stream* stream, const char* name) = 0;
    /// Belongs to the latest launch.
    virtual void accessed(const Access& access) = 0;
    virtual void recorded(const Stream* stream, const Event& event) = 0;
    /// Returns whether the wait is to be carried out, so that a test can show what goes wrong without it.
    virtual bool waits(const Stream* stream, const Event& event) = 0;
    virtual void hostWaited(const Stream& stream) = 0;
};

} // namespace halite
