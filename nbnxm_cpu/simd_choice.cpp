#include "nbnxm_cpu/simd_kernels.hpp"

#include <hwy/targets.h>

namespace halite {

// clang-format off
namespace avx512 { extern const SimdKernels kernels; }
namespace avx2 { extern const SimdKernels kernels; }
namespace sse4 { extern const SimdKernels kernels; }
namespace baseline { extern const SimdKernels kernels; }
// clang-format on

std::vector<SimdKernels> usableSimdKernels()
{
#if HWY_ARCH_X86_64
    const auto supported = hwy::SupportedTargets();
    std::vector<SimdKernels> usable;
    if ((supported & HWY_AVX3) != 0) usable.push_back(avx512::kernels);
    if ((supported & HWY_AVX2) != 0) usable.push_back(avx2::kernels);
    if ((supported & HWY_SSE4) != 0) usable.push_back(sse4::kernels);
    return usable;
#else
    return {baseline::kernels};
#endif
}

} // namespace halite
