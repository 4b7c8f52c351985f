halite_room(listed SOURCES listed_forces.cu term_assignment.cu PUBLIC halite_physics)
