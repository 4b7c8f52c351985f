halite_module(nbnxm_cpu
  SOURCES cpu_backend.cpp search.cpp simd_choice.cpp
  PUBLIC halite_nbnxm
  PRIVATE PkgConfig::HIGHWAY)

# Compiles the SIMD kernels into halite::NAMESPACE. The remaining arguments are compiler flags.
function(halite_simd_kernels namespace name)
  add_library(halite_simd_${namespace} OBJECT simd_kernels.cpp)
  target_link_libraries(halite_simd_${namespace} PRIVATE halite_nbnxm PkgConfig::HIGHWAY)
  # Always optimised, since a shared helper that is not inlined could be linked from a wider instruction set.
  target_compile_options(halite_simd_${namespace} PRIVATE -O3 -ffp-contract=fast -Wno-ignored-attributes ${ARGN})
  target_compile_definitions(halite_simd_${namespace}
    PRIVATE HALITE_SIMD_NAMESPACE=${namespace} HALITE_SIMD_NAME="${name}" HWY_DISABLE_PCLMUL_AES)
  target_sources(halite_nbnxm_cpu PRIVATE $<TARGET_OBJECTS:halite_simd_${namespace}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  halite_simd_kernels(sse4 SSE4.2 -march=x86-64-v2 -DHALITE_SIMD_TARGET=HWY_SSE4)
  halite_simd_kernels(avx2 AVX2 -march=x86-64-v3 -DHALITE_SIMD_TARGET=HWY_AVX2)
  halite_simd_kernels(avx512 AVX-512 -march=x86-64-v4 -DHALITE_SIMD_TARGET=HWY_AVX3)
else()
  halite_simd_kernels(baseline "the compiler's own SIMD")
endif()
