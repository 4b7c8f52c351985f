halite_room(core
  SOURCES box.cpp device.cpp error.cpp id_table.cu launch.cpp replay.cpp shared_memory.cpp simt_emulator.cpp
          sort_scan.cu step_clock.cu stream.cpp timings.cpp topology.cpp
  PUBLIC fmt::fmt OpenMP::OpenMP_CXX
  PRIVATE Boost::context)

if(HALITE_CUDA)
  string(REGEX MATCHALL "[0-9]+" targets "${CMAKE_CUDA_ARCHITECTURES};")
  list(SORT targets COMPARE NATURAL)
  list(APPEND targets 0) # for "native" and "all", which name no number
  list(GET targets 0 oldest)
  target_sources(halite_core PRIVATE gpu_runtime_cuda.cpp)
  target_compile_definitions(halite_core PRIVATE HALITE_OLDEST_GPU=${oldest})
  target_link_libraries(halite_core PUBLIC CUDA::cudart_static PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(halite_core PRIVATE gpu_runtime_none.cpp)
endif()
