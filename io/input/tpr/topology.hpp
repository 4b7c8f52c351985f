// The topology in a .tpr file.
#pragma once

#include "core/model/topology.hpp"
#include "io/input/tpr/symbols.hpp"
#include "io/input/unsupported_features.hpp"

namespace halite::tpr {

/// The result has `atomCount` atoms and no empty block.
Topology readTopology(Cursor& in, const Symbols& symbols, int atomCount, UnsupportedFeatures& unsupported);

} // namespace halite::tpr
