halite_room(output SOURCES backup.cpp edr.cpp gro.cpp output_file.cpp PUBLIC halite_core)
