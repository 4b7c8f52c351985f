halite_room(input
  SOURCES functions.cpp mdp_options.cpp replicate.cpp text.cpp tpr.cpp water_box.cpp whole_molecules.cpp
          text/atom_types.cpp text/bonded_types.cpp text/bonds.cpp text/default_groups.cpp text/files.cpp
          text/fixed_terms.cpp text/groupings.cpp text/index_file.cpp text/key_values.cpp text/line.cpp
          text/map_types.cpp text/mdp.cpp text/mdp_rules.cpp text/molecule_lines.cpp text/parameters.cpp
          text/pitfalls.cpp text/preprocessor.cpp text/site_parameters.cpp text/special_methods.cpp text/start.cpp
          text/structure.cpp text/top_file.cpp text/topology.cpp
          tpr/atom_groups.cpp tpr/cursor.cpp tpr/force_field.cpp tpr/functions.cpp tpr/header.cpp tpr/input_record.cpp
          tpr/modules.cpp tpr/molecule_type.cpp tpr/special_methods.cpp tpr/topology.cpp
  PUBLIC halite_core halite_file_access
  PRIVATE Boost::headers)
target_include_directories(halite_input SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
