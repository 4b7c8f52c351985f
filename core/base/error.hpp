// What Halite throws. Only main() reports an error. nvcc cannot parse fmt, so .cu files leave this header out.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace halite {

/// A fault in what the user gave: a file, a flag or a setting. `where` names it; the message says what to do.
class InputError : public std::runtime_error {
public:
    template<class... Args>
    InputError(std::string_view where, fmt::format_string<Args...> message, Args&&... args)
        : std::runtime_error(fmt::format("{}: {}", where, fmt::format(message, std::forward<Args>(args)...)))
    {
    }
};

/// A run that cannot go on, because the system blew up or an output cannot be written.
class RunError : public std::runtime_error {
public:
    template<class... Args>
    explicit RunError(fmt::format_string<Args...> message, Args&&... args)
        : std::runtime_error(fmt::format(message, std::forward<Args>(args)...))
    {
    }
};

/// The message to show the user for an exception.
const char* messageOf(const std::exception& error);

/// The system's message for the current errno.
std::string latestSystemError();

} // namespace halite
