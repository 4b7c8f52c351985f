#include "app/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <string>

namespace halite::terminal {
namespace {

// Like standard error and the working directory, these belong to the process.
std::mutex mutex;
std::string prefix;
bool lineIsOpen = false;

/// A closed or full standard error is no reason to end a run, so failures are ignored.
void put(std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stderr);
}

} // namespace

void nameFolder(std::string_view folder)
{
    const std::scoped_lock lock(mutex);
    prefix = fmt::format("[{}] ", folder);
}

void print(std::string_view lines)
{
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

bool canRewrite()
{
    const std::scoped_lock lock(mutex);
    return prefix.empty() && isatty(STDERR_FILENO) != 0;
}

void rewrite(std::string_view line)
{
    const std::scoped_lock lock(mutex);
    put(fmt::format("\r{}\x1b[K", line));
    lineIsOpen = true;
}

void endLine()
{
    print("");
}

} // namespace halite::terminal
