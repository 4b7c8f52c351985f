// A larger system, made of copies of a smaller one.
#pragma once

#include "core/model/system.hpp"

namespace halite {

/// Tiles the system along its three box vectors. The atoms come copy after copy, with the third count running fastest,
/// as from gmx genconf. The PME mesh keeps its spacing.
///
/// Throws an InputError for counts below 1, for more than 2^31 - 1 atoms, and for a periodic molecule.
System replicate(const System& system, Int3 copies);

} // namespace halite
