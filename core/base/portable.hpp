// Helpers for code that is compiled for both the CPU and the GPU.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>

#ifdef __CUDACC__
#define HALITE_INLINE __host__ __device__ __forceinline__
#else
#define HALITE_INLINE inline __attribute__((always_inline))
#endif

// On a GPU, an array stays in registers only if every loop over it is unrolled.
#ifdef __CUDA_ARCH__
#define HALITE_UNROLL _Pragma("unroll")
#else
#define HALITE_UNROLL
#endif

namespace halite {

HALITE_INLINE int bitCount(unsigned bits)
{
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    return std::popcount(bits);
#endif
}

/// The index of the lowest set bit. `bits` must not be zero.
HALITE_INLINE int lowestBit(unsigned bits)
{
#ifdef __CUDA_ARCH__
    return __ffs(int(bits)) - 1;
#else
    return std::countr_zero(bits);
#endif
}

/// Rounds a value whose size is below 2^22. The addition leaves the integer in a float's low bits. A GPU fuses it with
/// a product before it, and does it several times as fast as a conversion.
HALITE_INLINE int nearestSmallInt(float value)
{
    constexpr float offset = 0x1.8p23F;
    return std::bit_cast<int>(value + offset) - std::bit_cast<int>(offset);
}

HALITE_INLINE float inverseSqrt(float value)
{
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1 / std::sqrt(value);
#endif
}

HALITE_INLINE double inverseSqrt(double value)
{
    return 1 / std::sqrt(value);
}

/// Reads global memory that nothing writes during this launch, which lets a GPU move the read past its writes.
template<class T>
HALITE_INLINE T loadConstant(const T& source)
{
#ifdef __CUDA_ARCH__
    T value;
    if constexpr (alignof(T) == 16 && sizeof(T) == 16) {
        const int4 bits = __ldg(reinterpret_cast<const int4*>(&source));
        memcpy(&value, &bits, sizeof(T));
    } else if constexpr (alignof(T) == 8 && sizeof(T) == 8) {
        const int2 bits = __ldg(reinterpret_cast<const int2*>(&source));
        memcpy(&value, &bits, sizeof(T));
    } else {
        value = __ldg(&source);
    }
    return value;
#else
    return source;
#endif
}

/// Reads global memory that is used once, so that on a GPU it does not push other data out of the caches.
HALITE_INLINE unsigned loadOnce(const unsigned& source)
{
#ifdef __CUDA_ARCH__
    return __ldcs(&source);
#else
    return source;
#endif
}

} // namespace halite
