// Halite's own checkpoint, .state.h5. docs/file-formats.md has its layout.
#pragma once

#include "io/checkpoint/checkpoint.hpp"

namespace halite {

/// Throws RunError. The checkpoint is not const since one routine both reads and writes.
void writeStateFile(const std::filesystem::path& path, Checkpoint& checkpoint);

bool isStateFile(std::span<const std::byte> bytes);
/// Throws NewerFormat, or another error if the file is damaged. `origin` names it.
Checkpoint decodeStateFile(std::span<const std::byte> bytes, const std::string& origin);

} // namespace halite
