halite_room(pme
  SOURCES fft.cpp interpolation_cpu.cpp interpolation_gpu.cu pme.cu slab_correction.cu
  PUBLIC halite_comm halite_physics
  PRIVATE ${FFTW_OPENMP_LIBRARY} PkgConfig::FFTW $<$<BOOL:${HALITE_CUDA}>:CUDA::cufft>)
