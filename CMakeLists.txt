cmake_minimum_required(VERSION 3.22)
project(Halite VERSION 0.1.0 DESCRIPTION "Molecular dynamics for GPU clusters" LANGUAGES C CXX)

option(HALITE_TESTS "Build the tests" ON)
option(HALITE_FUZZ "Build with Clang's sanitizers, and link the fuzz targets" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/rooms.cmake)

# From the bottom up: a room includes only from those added before it.
add_subdirectory(core)
add_subdirectory(physics)
add_subdirectory(comm)
add_subdirectory(domdec)
add_subdirectory(io)
add_subdirectory(nbnxm)
add_subdirectory(nbnxm_gpu)
add_subdirectory(nbnxm_cpu)
add_subdirectory(pme)
add_subdirectory(listed)
add_subdirectory(md)
add_subdirectory(app)
include(cmake/install.cmake)

if(HALITE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
