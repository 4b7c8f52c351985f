halite_room(domdec SOURCES domain_grid.cpp guests.cpp halo.cu home_atoms.cu PUBLIC halite_comm)
