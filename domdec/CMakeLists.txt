halite_room(domdec SOURCES domain_grid.cpp guests.cpp halo.cu home_atoms.cu links.cpp load_balancer.cpp PUBLIC halite_comm)
