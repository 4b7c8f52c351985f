#pragma once

#include "io/input/atom_groups.hpp"
#include "io/input/lacking.hpp"
#include "io/input/tpr/symbols.hpp"

namespace halite::tpr {

AtomGroups readAtomGroups(Cursor& in, const Symbols& symbols, int atomCount, Lacking& lacking);

} // namespace halite::tpr
