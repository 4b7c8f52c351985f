// Per-item work, written once and run by OpenMP or CUDA. Only .cu files may launch it.
#pragma once

#include "core/device/atomic.hpp"
#include "core/device/launch.hpp"
#include "core/device/prologue.hpp"

#ifdef __CUDACC__
#include "core/device/cuda_launch.hpp"
#endif

#include <algorithm>
#include <array>
#include <bit>

namespace halite {
namespace detail {

inline constexpr int itemsPerBlock = 128;
/// Below this many items, waking the other threads costs more than they save.
inline constexpr int fewestItemsForThreads = 512;

template<class Sums>
using DoublesOf = std::array<double, sizeof(Sums) / sizeof(double)>;

template<class Sums>
void addAtomically(Sums& total, const DoublesOf<Sums>& values)
{
    auto* const target = reinterpret_cast<double*>(&total);
    for (std::size_t k = 0; k < values.size(); k++)
        if (values[k] != 0) atomic::addExactly(target[k], values[k]);
}

template<class Work>
void forEachOnHost(Range items, const Work& work)
{
#pragma omp parallel for schedule(static) if (items.size() >= fewestItemsForThreads)
    for (int item = items.begin; item < items.end; item++) work(item);
}

template<class Work, class Sums>
void sumEachOnHost(Range items, const Work& work, Sums& total)
{
#pragma omp parallel if (items.size() >= fewestItemsForThreads)
    {
        Sums sums{};
#pragma omp for schedule(static) nowait
        for (int item = items.begin; item < items.end; item++) work(item, sums);
        detail::addAtomically(total, std::bit_cast<DoublesOf<Sums>>(sums));
    }
}

#ifdef __CUDACC__
template<class Work>
__global__ void __launch_bounds__(itemsPerBlock) forEachKernel(Range items, const __grid_constant__ Work work)
{
    if constexpr (!HasPrologue<Work>) awaitEarlierKernels();
    const int item = items.begin + blockIdx.x * blockDim.x + threadIdx.x;
    if (item < items.end) work(item);
    if constexpr (HasPrologue<Work>) awaitEarlierKernels(); // for a thread that had nothing to do
}

/// Adds the sums of a block's threads to `total`. Additions to one address take turns, so a block makes only one.
template<class Sums>
__device__ void addBlockAtomically(Sums& total, const Sums& ofThread)
{
    constexpr int count = std::tuple_size_v<DoublesOf<Sums>>, lanes = 32, warps = itemsPerBlock / lanes;
    // Many sums are those of all kinds of term, of which a warp has few.
    constexpr bool areFew = count <= 16;
    __shared__ std::array<std::array<double, warps>, count> ofWarps;
#pragma unroll(areFew ? count : 1)
    for (int k = 0; k < count; k++) {
        double value = reinterpret_cast<const double*>(&ofThread)[k];
        if (areFew || __any_sync(~0U, value != 0))
            for (int distance = lanes / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
        if (threadIdx.x % lanes == 0) ofWarps[k][threadIdx.x / lanes] = value;
    }
    __syncthreads();
    for (int k = threadIdx.x; k < count; k += itemsPerBlock) {
        double sum = 0;
        for (const double value : ofWarps[k]) sum += value;
        if (sum != 0) atomic::addExactly(reinterpret_cast<double*>(&total)[k], sum);
    }
}

template<class Work, class Sums>
__global__ void __launch_bounds__(itemsPerBlock)
    sumEachKernel(Range items, const __grid_constant__ Work work, Sums* total)
{
    awaitEarlierKernels();
    Sums sums{};
    for (int item = items.begin + blockIdx.x * itemsPerBlock + threadIdx.x; item < items.end;
         item += gridDim.x * itemsPerBlock)
        work(item, sums);
    addBlockAtomically(*total, sums);
}
#endif

} // namespace detail

/// Adds one struct of doubles to another. The total does not depend on the order of such additions.
template<class Sums>
void addAtomically(Sums& total, const Sums& part)
{
    detail::addAtomically(total, std::bit_cast<detail::DoublesOf<Sums>>(part));
}

/// Calls work(item) for each item, in no order.
template<class Work>
void forEach(const Launch& launch, Range items, const Work& work)
{
    if (items.empty() || launch.rehearses(items, work)) return;
#ifdef __CUDACC__
    if (launch.gpuStream()) {
        // Few items go in blocks of one warp, so that they are spread over all multiprocessors and their caches.
        constexpr int fewItems = 32768, warpWidth = 32;
        const int threads = items.size() <= fewItems ? warpWidth : detail::itemsPerBlock;
        gpu::launchKernel<detail::forEachKernel<Work>>(launch, divideUp(items.size(), threads), threads, items, work);
        return;
    }
#endif
    HALITE_ASSERT(!launch.gpuStream());
    launch.run([items, work] { detail::forEachOnHost(items, work); });
}

/// Calls work(item, sums) for each item, and adds the sums of all threads to `total`. Sums is a struct of doubles.
/// The result is the same in every run with the same number of threads.
template<class Work, class Sums>
void sumEach(const Launch& launch, Range items, const Work& work, std::span<Sums> total)
{
    static_assert(sizeof(Sums) % sizeof(double) == 0);
    if (items.empty() || launch.rehearses(items, work, total)) return;
#ifdef __CUDACC__
    if (launch.gpuStream()) {
        constexpr int mostBlocks = 1024; // enough to fill a GPU, and few enough that their atomics are cheap
        const int blocks = std::min(mostBlocks, divideUp(items.size(), detail::itemsPerBlock));
        gpu::launchKernel<detail::sumEachKernel<Work, Sums>>(launch, blocks, detail::itemsPerBlock, items, work,
                                                             total.data());
        return;
    }
#endif
    HALITE_ASSERT(!launch.gpuStream());
    launch.run([items, work, total] { detail::sumEachOnHost(items, work, total.front()); });
}

/// As sumEach(), or as forEach() if `total` is null.
template<class Work, class Sums>
void forEach(Launch& launch, Range items, const Work& work, Buffer<Sums>* total)
{
    if (total)
        sumEach(launch, items, work, launch.accumulate(*total));
    else
        forEach(launch, items, work);
}

} // namespace halite
