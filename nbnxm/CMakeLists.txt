halite_room(nbnxm SOURCES grid.cu list_plan.cpp missed_pairs.cpp pair_forces.cpp pair_potential.cpp PUBLIC halite_physics)
