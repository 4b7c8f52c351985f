file(GLOB sources CONFIGURE_DEPENDS *.cpp)
halite_module(checkpoint
  SOURCES ${sources}
  PUBLIC halite_output
  PRIVATE halite_input HDF5::HDF5)
target_compile_definitions(halite_checkpoint PRIVATE HALITE_VERSION="${PROJECT_VERSION}")
