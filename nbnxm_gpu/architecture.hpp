// Choices that depend on the GPU. nvcc reads this file once for each architecture that it builds for.
#pragma once

namespace halite {

/// Whether the prune kernel first copies a row's entries to shared memory.
inline constexpr bool pruneStagesEntries = false;

} // namespace halite
