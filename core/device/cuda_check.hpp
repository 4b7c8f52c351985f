// Error handling for the files that call the CUDA runtime.
#pragma once

#include "core/base/error.hpp"

#include <cuda_runtime_api.h>

namespace halite::gpu {

/// `action` completes "the GPU failed to".
inline void check(cudaError_t status, const char* action)
{
    if (status != cudaSuccess) throw RunError("the GPU failed to {}: {}", action, cudaGetErrorString(status));
}

} // namespace halite::gpu
