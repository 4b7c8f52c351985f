// Markers for code that is compiled for both the CPU and the GPU.
#pragma once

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
