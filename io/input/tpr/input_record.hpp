// The input record of a .tpr file: the contents of the .mdp file, as grompp has resolved them.
#pragma once

#include "core/settings.hpp"
#include "core/topology.hpp"
#include "io/input/tpr/atom_groups.hpp"
#include "io/input/tpr/cursor.hpp"
#include "io/input/tpr/lacking.hpp"

namespace halite::tpr {

/// An option whose value Halite lacks keeps its default.
/// It also applies refcoord-scaling to the topology's anchors.
Settings readInputRecord(Cursor& in, Topology& topology, const AtomGroups& groups, Lacking& lacking);

} // namespace halite::tpr
