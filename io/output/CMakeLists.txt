file(GLOB sources CONFIGURE_DEPENDS *.cpp)
halite_module(output
  SOURCES ${sources}
  PUBLIC halite_core halite_file_access
  PRIVATE HDF5::HDF5 PkgConfig::MD)
set_source_files_properties(h5md.cpp PROPERTIES COMPILE_DEFINITIONS HALITE_VERSION="${PROJECT_VERSION}")
