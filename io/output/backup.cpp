#include "io/output/backup.hpp"

#include "core/base/error.hpp"

#include <atomic>
#include <limits>
#include <system_error>

namespace halite {

namespace fs = std::filesystem;

namespace {

constexpr int noLimit = std::numeric_limits<int>::max() - 1;

std::atomic<int>& mostBackups()
{
    static std::atomic<int> most = noLimit;
    return most;
}

} // namespace

void limitBackups(std::optional<int> most)
{
    mostBackups() = std::min(most.value_or(noLimit), noLimit);
}

std::optional<fs::path> backUp(const fs::path& path)
{
    // A path that cannot be examined cannot be opened either, and opening it gives the better message.
    std::error_code error;
    if (!fs::is_regular_file(path, error)) return std::nullopt;

    const int most = mostBackups();
    if (most == 0) {
        fs::remove(path, error);
        if (error) throw RunError("{}: cannot replace the file: {}", path.string(), error.message());
        return std::nullopt;
    }
    for (int number = 1; number <= most; ++number) {
        fs::path backup = path.parent_path() / fmt::format("#{}.{}#", path.filename().string(), number);
        // A dangling link takes up a name too.
        if (fs::exists(fs::symlink_status(backup, error))) continue;
        fs::rename(path, backup, error);
        if (error) throw RunError("{}: cannot back it up as {}: {}", path.string(), backup.string(), error.message());
        return backup;
    }
    throw RunError("{}: it has {} backup(s), which is all that GMX_MAXBACKUP allows; remove some, or give -nobackup",
                   path.string(), most);
}

} // namespace halite
