#include "run/report/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <string>

namespace halite {
namespace {

// Like standard error itself, these belong to the process.
std::mutex mutex;
bool lineIsOpen = false;

/// A closed or full standard error is no reason to end a run, so failures are ignored.
void put(std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stderr);
}

} // namespace

void Terminal::print(std::string_view lines) const
{
    const std::string prefix = folder_.name().empty() ? "" : fmt::format("[{}] ", folder_.name());
    const std::string named = folder_.asNamed(lines);
    lines = named;
    const std::scoped_lock lock(mutex);
    std::string text = lineIsOpen ? "\n" : "";
    lineIsOpen = false;
    while (!lines.empty()) {
        const std::size_t length = std::min(lines.find('\n'), lines.size() - 1) + 1;
        text += prefix;
        text += lines.substr(0, length);
        lines.remove_prefix(length);
    }
    put(text); // in one piece, so that another run's lines do not cut into it
}

bool Terminal::canRewrite() const
{
    return folder_.name().empty() && isatty(STDERR_FILENO) != 0;
}

void Terminal::rewrite(std::string_view line)
{
    const std::scoped_lock lock(mutex);
    put(fmt::format("\r{}\x1b[K", line));
    lineIsOpen = true;
}

} // namespace halite
