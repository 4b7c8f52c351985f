halite_room(nbnxm
  SOURCES grid.cu group_energies.cu list_plan.cpp missed_pairs.cpp pair_forces.cpp pair_potential.cpp
  PUBLIC halite_physics)
