// The settings of a .tpr file, which GROMACS calls the input record.
#pragma once

#include "io/input/mdp_options.hpp"
#include "io/input/tpr/cursor.hpp"

namespace halite::tpr {

/// Methods that Halite does not support are added to `unsupported`.
MdpOptions readInputRecord(Cursor& in, const AtomGroups& groups, UnsupportedFeatures& unsupported);

} // namespace halite::tpr
