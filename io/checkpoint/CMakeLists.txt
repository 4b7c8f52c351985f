halite_room(checkpoint SOURCES cpt.cpp frame_reader.cpp PUBLIC halite_output)
target_compile_definitions(halite_checkpoint PRIVATE HALITE_VERSION="${PROJECT_VERSION}")
