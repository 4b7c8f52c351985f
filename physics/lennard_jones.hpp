// The constants of Lennard-Jones near its cut-off, worked out once from the settings.
#pragma once

#include "core/settings.hpp"
#include "core/topology.hpp"
#include "physics/pair_terms.hpp"

namespace halite {

AnyLjModifier ljModifier(const InteractionSettings& settings);

/// With r F in place of F / r, and no regard for the cut-off.
PairTerm<double> modifiedLj(const AnyLjModifier& modifier, const LjPair& pair, double r);

} // namespace halite
