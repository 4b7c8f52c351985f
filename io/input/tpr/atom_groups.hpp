#pragma once

#include "io/input/atom_groups.hpp"
#include "io/input/tpr/symbols.hpp"
#include "io/input/unsupported_features.hpp"

namespace halite::tpr {

AtomGroups readAtomGroups(Cursor& in, const Symbols& symbols, int atomCount, UnsupportedFeatures& unsupported);

} // namespace halite::tpr
