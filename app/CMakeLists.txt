halite_room(app
  SOURCES check_command.cpp commands.cpp describe.cpp energy_terms.cpp load_system.cpp load_text.cpp minimise.cpp
          options.cpp output_sizes.cpp performance.cpp placement.cpp progress.cpp run_command.cpp run_files.cpp
  PUBLIC halite_checkpoint halite_input halite_md halite_output
  PRIVATE Boost::program_options nlohmann_json::nlohmann_json)
target_compile_definitions(halite_app PRIVATE HALITE_VERSION="${PROJECT_VERSION}")

add_executable(halite main.cpp)
target_link_libraries(halite PRIVATE halite_app)
