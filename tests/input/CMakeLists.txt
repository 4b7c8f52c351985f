halite_test(input
  SOURCES read_file_test.cpp replicate_test.cpp tpr_damage_test.cpp tpr_unsupported_test.cpp tpr_values_test.cpp
          water_box_test.cpp
  LIBRARIES halite_input)
