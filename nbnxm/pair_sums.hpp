// What the pair kernels sum on steps that need energies or the virial.
#pragma once

#include "core/forces/device_sums.hpp"

namespace halite {

enum class Output : std::uint8_t { forces, forcesAndSums };

/// The energies are Coulomb's and then Lennard-Jones's.
using PairSums = TermSums<2>;

} // namespace halite
