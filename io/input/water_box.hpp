// A system that needs no file.
#pragma once

#include "core/model/system.hpp"

namespace halite {

inline constexpr int smallestWaterBox = 648; ///< atoms

/// About `atoms` atoms of rigid SPC/E water at 997 kg/m^3 and 300 K, set up for 10 ps with PME and v-rescale.
/// The box is rectangular and close to a cube, and the same number always gives the same system.
///
/// It starts as compressed cubic ice, which melts in 10 to 20 ps. The cut-off is 0.9 nm, or 0.8 nm in a small box.
/// Throws an InputError for fewer atoms than smallestWaterBox.
System waterBox(int atoms);

} // namespace halite
