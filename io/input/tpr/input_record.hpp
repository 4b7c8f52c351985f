// The settings of a .tpr file, which GROMACS calls the input record.
#pragma once

#include "io/input/mdp_options.hpp"
#include "io/input/tpr/cursor.hpp"

namespace halite::tpr {

/// The methods that MdpOptions has no place for go into `lacking`.
MdpOptions readInputRecord(Cursor& in, const AtomGroups& groups, Lacking& lacking);

} // namespace halite::tpr
