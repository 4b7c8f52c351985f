add_test(NAME cluster.install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR})
add_test(NAME cluster.slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh $<TARGET_FILE:halite>)
set_tests_properties(cluster.slurm PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${halite_mpi_environment}")
