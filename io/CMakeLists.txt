halite_module(file_access SOURCES file_access.cpp PUBLIC halite_core)

add_subdirectory(input)
add_subdirectory(output)
add_subdirectory(checkpoint)
