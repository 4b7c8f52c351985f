halite_module(physics
  SOURCES coupling.cpp dispersion_correction.cpp electrostatics.cpp lennard_jones.cpp lj_pme.cpp random.cpp
  PUBLIC halite_core)
target_include_directories(halite_physics SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
