// Moving an earlier run's files out of the way.
#pragma once

#include <filesystem>
#include <optional>

namespace halite {

/// Renames an existing file to `#name.N#` in its folder, with the first free N from 1, and returns the new path.
/// Anything but a regular file, such as /dev/null, is left alone. Throws RunError if the file cannot be renamed.
std::optional<std::filesystem::path> backUp(const std::filesystem::path& path);

} // namespace halite
