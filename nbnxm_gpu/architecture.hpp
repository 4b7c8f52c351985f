// Choices that depend on the GPU. nvcc reads this file once for each architecture that it builds for.
#pragma once

namespace halite {

/// Whether the prune kernel first copies a row's entries to shared memory. That is 4% faster on Hopper. Elsewhere it
/// has not been measured.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
inline constexpr bool pruneStagesEntries = true;
#else
inline constexpr bool pruneStagesEntries = false;
#endif

} // namespace halite
