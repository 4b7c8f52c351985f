halite_room(input
  SOURCES read_file.cpp tpr.cpp
          tpr/atom_groups.cpp tpr/cursor.cpp tpr/force_field.cpp tpr/functions.cpp tpr/header.cpp
          tpr/input_record.cpp tpr/modules.cpp tpr/molecule_type.cpp tpr/special_methods.cpp tpr/topology.cpp
  PUBLIC halite_core)
