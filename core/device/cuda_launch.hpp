// The launch of a CUDA kernel. Only nvcc may read this file.
#pragma once

#include "core/device/launch.hpp"
#include "core/device/prologue.hpp"

namespace halite::gpu {

/// Sets a kernel's attributes, and returns whether its code has awaitEarlierKernels().
inline bool prepareKernel(const void* kernel)
{
    // A multiprocessor divides one memory between shared memory and its cache, and must run empty to change that. So
    // kernels of different streams run side by side only if they ask for the same division.
    constexpr int percentShared = 50;
    cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, percentShared);
    cudaFuncAttributes attributes{};
    cudaFuncGetAttributes(&attributes, kernel);
    return attributes.ptxVersion >= 90;
}

template<auto kernel, class... Arguments>
void launchKernel(const Launch& launch, int blocks, int threads, const Arguments&... arguments)
{
    static const bool canStartEarly = prepareKernel(reinterpret_cast<const void*>(kernel));
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{.gridDim = dim3(blocks),
                                    .blockDim = dim3(threads),
                                    .stream = launch.gpuStream(),
                                    .attrs = &early,
                                    .numAttrs = canStartEarly && launch.startsEarly() ? 1U : 0U};
    cudaLaunchKernelEx(&config, kernel, arguments...);
    checkLaunch(launch.name());
}

} // namespace halite::gpu
