// Moving an earlier run's files out of the way.
#pragma once

#include <filesystem>
#include <optional>

namespace halite {

/// Sets how many backups one file may have, for the whole process. At first there is no limit.
void limitBackups(std::optional<int> most);

/// Renames an existing file to `#name.N#` in its folder, with the first free N from 1, and returns the new path.
/// Anything but a regular file, such as /dev/null, is left alone. Under a limit of 0 the file is removed instead.
/// Throws RunError if the file cannot be moved, or has as many backups as it may.
std::optional<std::filesystem::path> backUp(const std::filesystem::path& path);

} // namespace halite
