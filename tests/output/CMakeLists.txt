halite_test(output SOURCES edr_test.cpp files_test.cpp gro_test.cpp LIBRARIES halite_output)
