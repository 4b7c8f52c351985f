// Whole files, in memory.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

namespace halite {

/// Throws an InputError that names the file and the cause. `Bytes` may also be std::string.
template<class Bytes = std::vector<std::byte>>
Bytes readFile(const std::filesystem::path& path);

} // namespace halite
