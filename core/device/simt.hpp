// Kernels whose threads work together in warps and blocks. On an emulated GPU the same code runs on the host.
// Only .cu files may launch them.
#pragma once

#include "core/device/launch.hpp"
#include "core/device/prologue.hpp"
#include "core/device/simt_emulator.hpp"

#ifdef __CUDACC__
#include "core/device/cuda_launch.hpp"
#endif

#include <algorithm>
#include <bit>
#include <memory>

namespace halite::simt {

/// Where a thread stands in its launch.
struct Thread {
    int block;
    int index; ///< within the block

    HALITE_INLINE int lane() const { return index % warpWidth; }
    HALITE_INLINE int warp() const { return index / warpWidth; }
};

// Every lane of a warp must reach each of these calls, and every thread of a block syncBlock().

HALITE_INLINE unsigned ballot(bool vote)
{
#ifdef __CUDA_ARCH__
    return __ballot_sync(~0U, vote);
#else
    const auto& votes = emulator::shareInWarp(vote);
    unsigned bits = 0;
    for (int lane = 0; lane < warpWidth; lane++) bits |= votes[lane] << lane;
    return bits;
#endif
}

template<class T>
HALITE_INLINE T fromLane(T value, int lane)
{
#ifdef __CUDA_ARCH__
    return __shfl_sync(~0U, value, lane);
#else
    return std::bit_cast<T>(emulator::shareInWarp(std::bit_cast<std::uint32_t>(value))[lane]);
#endif
}

/// The value of the lane whose number differs from this one's in `bits`.
HALITE_INLINE float fromPartner(float value, int bits)
{
#ifdef __CUDA_ARCH__
    return __shfl_xor_sync(~0U, value, bits);
#else
    return fromLane(value, emulator::lane() ^ bits);
#endif
}

HALITE_INLINE float warpSum(float value)
{
    HALITE_UNROLL
    for (int bits = warpWidth / 2; bits > 0; bits /= 2) value += fromPartner(value, bits);
    return value;
}

/// The sum of the values of the lanes up to this one.
HALITE_INLINE int runningSum(int value, int lane)
{
    HALITE_UNROLL
    for (int distance = 1; distance < warpWidth; distance *= 2) {
        const int earlier = fromLane(value, std::max(lane - distance, 0));
        if (lane >= distance) value += earlier;
    }
    return value;
}

HALITE_INLINE void syncWarp()
{
#ifdef __CUDA_ARCH__
    __syncwarp();
#else
    emulator::shareInWarp(0);
#endif
}

HALITE_INLINE void syncBlock()
{
#ifdef __CUDA_ARCH__
    __syncthreads();
#else
    emulator::waitForBlock();
#endif
}

/// How many of the lanes before `lane` have voted yes.
HALITE_INLINE int votesBefore(unsigned votes, int lane)
{
    return bitCount(votes & ((1U << lane) - 1));
}

struct NoSharedMemory {};

#ifdef __CUDACC__
/// Turing and the Ampere GPUs of compute capability 8.6 and 8.7 hold fewer blocks than some kernels ask for.
#if __CUDA_ARCH__ == 750 || __CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 870
inline constexpr int mostResidentBlocks = 16;
#else
inline constexpr int mostResidentBlocks = 32;
#endif

template<class Kernel>
__global__ void __launch_bounds__(Kernel::threads, std::min(Kernel::blocksPerMultiprocessor, mostResidentBlocks))
    blockKernel(const __grid_constant__ Kernel kernel)
{
    __shared__ typename Kernel::Shared shared;
    if constexpr (!HasPrologue<Kernel>) awaitEarlierKernels();
    kernel(Thread{int(blockIdx.x), int(threadIdx.x)}, shared);
    if constexpr (HasPrologue<Kernel>) awaitEarlierKernels(); // for a block that had nothing to do
}
#endif

/// Calls kernel(thread, shared) for Kernel::threads threads in each block. A block's threads share one Kernel::Shared,
/// which starts undefined. Kernel::blocksPerMultiprocessor is the occupancy that the compiler is to leave room for.
template<class Kernel>
void launchBlocks(const Launch& launch, int blocks, const Kernel& kernel)
{
    if (blocks <= 0 || launch.rehearses(blocks, kernel)) return;
#ifdef __CUDACC__
    if (launch.gpuStream()) {
        gpu::launchKernel<blockKernel<Kernel>>(launch, blocks, Kernel::threads, kernel);
        return;
    }
#endif
    HALITE_ASSERT(!launch.gpuStream());
    launch.run([blocks, kernel] {
        const auto shared = std::make_unique<typename Kernel::Shared>();
        emulator::run(blocks, Kernel::threads, [&](int block, int index) { kernel(Thread{block, index}, *shared); });
    });
}

} // namespace halite::simt
