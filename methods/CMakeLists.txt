halite_module(methods
  SOURCES methods.cpp external/electric_field.cu external/electric_field_options.cpp
  PUBLIC halite_md)
