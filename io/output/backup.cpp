#include "io/output/backup.hpp"

#include "core/error.hpp"

#include <system_error>

namespace halite {

namespace fs = std::filesystem;

std::optional<fs::path> backUp(const fs::path& path)
{
    // A path that cannot be examined cannot be opened either, and opening it gives the better message.
    std::error_code error;
    if (!fs::is_regular_file(path, error)) return std::nullopt;

    for (int number = 1;; ++number) {
        fs::path backup = path.parent_path() / fmt::format("#{}.{}#", path.filename().string(), number);
        // A dangling link takes up a name too.
        if (fs::exists(fs::symlink_status(backup, error))) continue;
        fs::rename(path, backup, error);
        if (error) throw RunError("{}: cannot back it up as {}: {}", path.string(), backup.string(), error.message());
        return backup;
    }
}

} // namespace halite
