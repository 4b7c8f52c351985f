halite_test(physics SOURCES coupling_test.cpp formulas_test.cpp LIBRARIES halite_physics)
