// Whole files, in memory.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

namespace halite {

/// Throws an InputError that names the file and the cause.
std::vector<std::byte> readFile(const std::filesystem::path& path);

} // namespace halite
