halite_module(nbnxm
  SOURCES analytic_corrections.cpp grid.cu group_energies.cu list_plan.cpp missed_pairs.cpp pair_forces.cpp pair_potential.cpp
  PUBLIC halite_physics)
