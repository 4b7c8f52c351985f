halite_module(listed SOURCES listed_forces.cu position_restraints.cu term_assignment.cu PUBLIC halite_physics)
