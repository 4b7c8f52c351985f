halite_room(domdec SOURCES domain_grid.cpp halo.cu home_atoms.cu PUBLIC halite_comm)
