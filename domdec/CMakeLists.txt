halite_module(domdec SOURCES domain_grid.cpp constraint_halo.cpp halo.cu home_atoms.cu links.cpp load_balancer.cpp PUBLIC halite_comm)
