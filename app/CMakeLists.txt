add_custom_target(halite_commit BYPRODUCTS commit.cpp
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/commit.cmake VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
halite_module(app
  SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp
  PUBLIC halite_checkpoint halite_input halite_methods
  PRIVATE Boost::program_options cereal::cereal nlohmann_json::nlohmann_json)
add_dependencies(halite_app halite_commit)
target_compile_definitions(halite_app PRIVATE HALITE_VERSION="${PROJECT_VERSION}")

set(cuda_build "not built in")
if(HALITE_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES ", " targets)
  set(cuda_build "${CUDAToolkit_VERSION}, for ${targets}")
endif()
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS HALITE_CUDA_BUILD="${cuda_build}")

add_executable(halite main.cpp)
target_link_libraries(halite PRIVATE halite_app)
