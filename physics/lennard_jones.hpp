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
/// For settings that are not switched.
PotentialShift potentialShift(const InteractionSettings& settings);

/// With no regard for the cut-off.
PairTerm<double> modifiedLj(const LjModifier& modifier, const LjPair& pair, double r);

} // namespace halite
