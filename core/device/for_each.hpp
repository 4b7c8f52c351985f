// Per-item work, written once and run by OpenMP or CUDA. For .cu files.
#pragma once

#include "core/device/atomic.hpp"
#include "core/device/launch.hpp"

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
HALITE_INLINE void addAtomically(Sums& total, const DoublesOf<Sums>& values)
{
    auto* const target = reinterpret_cast<double*>(&total);
    HALITE_UNROLL
    for (std::size_t k = 0; k < values.size(); k++)
        if (values[k] != 0) atomic::addExactly(target[k], values[k]);
}

#ifdef __CUDACC__
template<class Work>
__global__ void __launch_bounds__(itemsPerBlock) forEachKernel(Range items, const __grid_constant__ Work work)
{
    const int item = items.begin + blockIdx.x * itemsPerBlock + threadIdx.x;
    if (item < items.end) work(item);
}

template<class Work, class Sums>
__global__ void __launch_bounds__(itemsPerBlock)
    sumEachKernel(Range items, const __grid_constant__ Work work, Sums* total)
{
    Sums sums{};
    for (int item = items.begin + blockIdx.x * itemsPerBlock + threadIdx.x; item < items.end;
         item += gridDim.x * itemsPerBlock)
        work(item, sums);
    DoublesOf<Sums> values;
    memcpy(&values, &sums, sizeof(sums));
    HALITE_UNROLL
    for (double& value : values)
        for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
    if (threadIdx.x % 32 == 0) addAtomically(*total, values);
}
#endif

} // namespace detail

/// For a struct that holds doubles alone. The result is the same in any order.
template<class Sums>
void addAtomically(Sums& total, const Sums& part)
{
    detail::addAtomically(total, std::bit_cast<detail::DoublesOf<Sums>>(part));
}

/// Calls work(item) for each item, in no order.
template<class Work>
void forEach(const Launch& launch, Range items, const Work& work)
{
    if (items.empty()) return;
#ifdef __CUDACC__
    if (launch.gpuStream()) {
        const int blocks = divideUp(items.size(), detail::itemsPerBlock);
        detail::forEachKernel<<<blocks, detail::itemsPerBlock, 0, launch.gpuStream()>>>(items, work);
        gpu::checkLaunch(launch.name());
        return;
    }
#endif
    HALITE_ASSERT(!launch.gpuStream());
#pragma omp parallel for schedule(static) if (items.size() >= detail::fewestItemsForThreads)
    for (int item = items.begin; item < items.end; item++) work(item);
}

/// Calls work(item, sums) for each item, and adds what it adds to `sums` to `total`. Sums holds doubles alone.
/// The result is the same in every run with as many threads.
template<class Work, class Sums>
void sumEach(const Launch& launch, Range items, const Work& work, std::span<Sums> total)
{
    static_assert(sizeof(Sums) % sizeof(double) == 0);
    if (items.empty()) return;
#ifdef __CUDACC__
    if (launch.gpuStream()) {
        constexpr int mostBlocks = 1024; // enough to fill a GPU, and few enough that their atomics are cheap
        const int blocks = std::min(mostBlocks, divideUp(items.size(), detail::itemsPerBlock));
        detail::sumEachKernel<<<blocks, detail::itemsPerBlock, 0, launch.gpuStream()>>>(items, work, total.data());
        gpu::checkLaunch(launch.name());
        return;
    }
#endif
    HALITE_ASSERT(!launch.gpuStream());
#pragma omp parallel if (items.size() >= detail::fewestItemsForThreads)
    {
        Sums sums{};
#pragma omp for schedule(static) nowait
        for (int item = items.begin; item < items.end; item++) work(item, sums);
        addAtomically(total.front(), sums);
    }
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
