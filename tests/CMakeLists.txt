find_package(GTest REQUIRED)
include(GoogleTest)

# halite_test(NAME SOURCES ... LIBRARIES ...) makes the program test_NAME, whose tests run on one rank.
function(halite_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES" ${ARGN})
  halite_portable_sources(test_${name} test_SOURCES)
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST)
endfunction()

# Lets Open MPI start more ranks than there are cores, also as root.
set(halite_mpi_environment
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_odls_base_sigkill_timeout=0 OMP_WAIT_POLICY=passive)

add_subdirectory(input)
add_subdirectory(output)
add_subdirectory(audit)
add_subdirectory(benchmarks)
add_subdirectory(engine)
add_subdirectory(physics)
add_subdirectory(app)
add_subdirectory(analysis)
add_subdirectory(python)
add_subdirectory(doctor)
add_subdirectory(cluster)
add_subdirectory(fuzz)
