// The options of GROMACS's add-on modules (electric fields, Colvars, ...), which a .tpr file holds as key-value trees.
#pragma once

#include "io/input/lacking.hpp"
#include "io/input/tpr/cursor.hpp"

namespace halite::tpr {

/// Names the modules that are switched on, and steps over their options and state.
void skipModules(Cursor& in, Lacking& lacking);

} // namespace halite::tpr
