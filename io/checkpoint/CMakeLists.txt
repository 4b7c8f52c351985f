halite_module(checkpoint
  SOURCES checkpoint.cpp checkpoint_files.cpp checkpoint_search.cpp cpt.cpp frame_reader.cpp modular_state.cpp
          state_file.cpp
  PUBLIC halite_output
  PRIVATE halite_input HDF5::HDF5)
target_compile_definitions(halite_checkpoint PRIVATE HALITE_VERSION="${PROJECT_VERSION}")
