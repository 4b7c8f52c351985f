// The options of GROMACS's add-on modules (electric fields, Colvars, ...), which a .tpr file holds as key-value trees.
#pragma once

#include "io/input/method_options.hpp"
#include "io/input/tpr/cursor.hpp"
#include "io/input/unsupported_features.hpp"

namespace halite::tpr {

/// Reads the options of the methods that Halite has, and names any other module that is switched on.
void readModules(Cursor& in, MethodValues& values, UnsupportedFeatures& unsupported);

/// Reads the electric field of a file from before GROMACS 2018, in which it is not a module yet.
void readOldElectricField(Cursor& in, MethodValues& values, UnsupportedFeatures& unsupported);

} // namespace halite::tpr
