// The atoms in a .cpt of GROMACS's modular simulator, which mdrun uses for md-vv. It keeps them in a key-value tree.
#pragma once

#include "io/output/trajectory.hpp"
#include "io/output/xdr_decoder.hpp"

namespace halite {

/// Reads the two trees that follow the list of outputs, and sets the frame's box, positions and velocities.
void readModularState(XdrDecoder& in, std::int64_t atomCount, StoredFrame& frame);

} // namespace halite
