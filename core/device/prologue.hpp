// Work that a kernel does while the kernels just before it still run. In a graph with Graph::Launches::early, that
// shortens a chain of small kernels, each of which would else spend most of its time waiting for its first loads.
//
// A functor or block kernel opts in with `using WithPrologue = void`, and calls awaitEarlierKernels()
// itself. All that it does before that call is its prologue, which
// - writes no global memory;
// - may read what stays the same from one search to the next, and the box;
// - may read by loadInPrologue() what was written before the kernels that it directly follows had started.
// After that call it does not use loadConstant() on what those kernels write, since such a load may be moved up.
#pragma once

#include "core/base/vec.hpp"

namespace halite {

template<class Work>
concept HasPrologue = requires { typename Work::WithPrologue; };

/// If this kernel was launched early, waits for the kernels before it, and then lets the next one be launched early in
/// turn. Further calls do nothing.
HALITE_INLINE void awaitEarlierKernels()
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/// Reads past the multiprocessor's own cache, which may still hold the value of an earlier step.
template<class T>
HALITE_INLINE T loadInPrologue(const T& source)
{
#ifdef __CUDA_ARCH__
    return __ldcg(&source);
#else
    return source;
#endif
}

HALITE_INLINE Vec3 loadInPrologue(const Vec3& source)
{
    return {loadInPrologue(source.x), loadInPrologue(source.y), loadInPrologue(source.z)};
}

} // namespace halite
