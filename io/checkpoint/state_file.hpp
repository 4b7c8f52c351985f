// Halite's own checkpoint, .state.h5. docs/file-formats.md has its layout.
#pragma once

#include "io/checkpoint/checkpoint.hpp"

namespace halite {

/// Throws RunError.
void writeStateFile(const std::filesystem::path& path, Checkpoint checkpoint);

bool isStateFile(std::span<const std::byte> bytes);
/// Throws NewerFormat, or another error if the file is damaged. `origin` names it.
Checkpoint decodeStateFile(std::span<const std::byte> bytes, const std::string& origin);

} // namespace halite
