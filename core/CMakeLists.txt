halite_room(core SOURCES box.cpp error.cpp topology.cpp PUBLIC fmt::fmt)
