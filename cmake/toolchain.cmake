# Compilers and their flags. CUDA is used when nvcc is found, unless HALITE_CUDA is off.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(CMAKE_UNITY_BUILD "Compile many files as one, so that their headers are read once" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# The libraries also go into the Python module. Hidden symbols keep that from costing the program any speed.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(CheckLanguage)
check_language(CUDA)
include(CMakeDependentOption)
cmake_dependent_option(HALITE_CUDA "Build the CUDA back end" ON CMAKE_CUDA_COMPILER OFF)

set(host_flags -Wall -Wextra -Wno-missing-field-initializers -Wno-unknown-pragmas -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND host_flags -march=x86-64-v2) # the least that the pair kernels need; below it, floor and rint are calls
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND host_flags -Wno-restrict) # GCC 12 warns of adding a literal to a std::string
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")
if(HALITE_FUZZ)
  add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
                      -Wno-deprecated-declarations) # of which Clang accuses libstdc++ 12
  add_link_options(-fsanitize=address,undefined)
endif()

if(HALITE_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    include(${CMAKE_CURRENT_LIST_DIR}/cuda_architectures.cmake)
    halite_default_architectures(${CMAKE_CUDA_COMPILER} architectures)
    halite_architectures_at_hand(${CMAKE_CUDA_COMPILER} at_hand)
    if(at_hand)
      message(STATUS "Building only for the GPUs of this machine (${at_hand}). Set CUDAARCHS to build for others.")
      set(architectures ${at_hand})
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPU architectures to build for")
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # CMake learnt this flag in 3.25.2
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
  list(JOIN host_flags "," joined)
  set(cuda_flags --expt-relaxed-constexpr -ftz=true -prec-div=false -prec-sqrt=false -lineinfo
                 -Xcompiler=${joined},-fopenmp)
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
endif()
add_compile_definitions(HALITE_CUDA=$<BOOL:${HALITE_CUDA}>)
