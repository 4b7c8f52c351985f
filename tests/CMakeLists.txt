find_package(GTest REQUIRED)
include(GoogleTest)

# halite_test(NAME SOURCES ... LIBRARIES ...) makes the program test_NAME, whose tests run on one rank.
function(halite_test name)
  cmake_parse_arguments(test "" "" "SOURCES;LIBRARIES" ${ARGN})
  halite_portable_sources(${test_SOURCES})
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST)
endfunction()

add_subdirectory(input)
add_subdirectory(output)
