halite_room(input
  SOURCES read_file.cpp replicate.cpp tpr.cpp water_box.cpp whole_molecules.cpp
          tpr/atom_groups.cpp tpr/cursor.cpp tpr/force_field.cpp tpr/functions.cpp tpr/header.cpp
          tpr/input_record.cpp tpr/modules.cpp tpr/molecule_type.cpp tpr/special_methods.cpp tpr/topology.cpp
  PUBLIC halite_core)
target_include_directories(halite_input SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
