file(GLOB sources CONFIGURE_DEPENDS *.cpp)
halite_test(app
  SOURCES ${sources}
  LIBRARIES halite_app nlohmann_json::nlohmann_json)
list(JOIN halite_mpi_environment " " environment)
target_compile_definitions(test_app PRIVATE HALITE_PROGRAM="$<TARGET_FILE:halite>" HALITE_MPIEXEC="${MPIEXEC_EXECUTABLE}"
                                            HALITE_MPI_ENVIRONMENT="${environment}")
target_compile_definitions(test_app PRIVATE HALITE_DOCS="${PROJECT_SOURCE_DIR}/docs"
                                            HALITE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
                                            HALITE_PYTHON="${PROJECT_SOURCE_DIR}/.venv/bin/python"
                                            HALITE_APP_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(test_app halite)
