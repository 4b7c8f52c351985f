halite_test(app SOURCES follows_mdrun_test.cpp options_test.cpp placement_test.cpp program_test.cpp LIBRARIES halite_app nlohmann_json::nlohmann_json)
list(JOIN halite_mpi_environment " " environment)
target_compile_definitions(test_app PRIVATE HALITE_PROGRAM="$<TARGET_FILE:halite>" HALITE_MPIEXEC="${MPIEXEC_EXECUTABLE}"
                                            HALITE_MPI_ENVIRONMENT="${environment}")
add_dependencies(test_app halite)
