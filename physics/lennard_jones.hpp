// The constants of Lennard-Jones near its cut-off, worked out once from the settings.
#pragma once

#include "core/model/settings.hpp"
#include "core/model/topology.hpp"
#include "physics/pair_terms.hpp"

namespace halite {

inline bool isSwitched(const InteractionSettings& settings)
{
    return settings.vdwModifier == VdwModifier::forceSwitch || settings.vdwModifier == VdwModifier::potentialSwitch;
}

LjModifier ljModifier(const InteractionSettings& settings);
/// The potential shift, for settings that are not switched.
PotentialShift potentialShift(const InteractionSettings& settings);

/// The modified Lennard-Jones interaction at distance r, with no regard for the cut-off.
PairTerm<double> modifiedLj(const LjModifier& modifier, const LjPair& pair, double r);

} // namespace halite
