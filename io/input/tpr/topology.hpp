// The topology in a .tpr file.
#pragma once

#include "core/model/topology.hpp"
#include "io/input/lacking.hpp"
#include "io/input/tpr/symbols.hpp"

namespace halite::tpr {

/// The result has `atomCount` atoms and no empty block.
Topology readTopology(Cursor& in, const Symbols& symbols, int atomCount, Lacking& lacking);

} // namespace halite::tpr
