// A reference temperature that follows a schedule.
#pragma once

#include "core/model/settings.hpp"

#include <span>

namespace halite {

/// The reference temperature at `time`. It is linear between the points, and stays at the last one unless periodic.
HALITE_INLINE double annealedTemperature(std::span<const AnnealingPoint> points, bool isPeriodic, double time)
{
    if (isPeriodic) time = std::fmod(time, points.back().time);
    for (std::size_t k = 1; k < points.size(); k++) {
        const AnnealingPoint from = points[k - 1], to = points[k];
        if (time > to.time) continue;
        if (to.time == from.time) return to.temperature;
        return from.temperature + (to.temperature - from.temperature) * (time - from.time) / (to.time - from.time);
    }
    return points.back().temperature;
}

inline double referenceTemperature(const TemperatureGroup& group, double time)
{
    return group.annealing.empty() ? group.temperature
                                   : annealedTemperature(group.annealing, group.annealsPeriodically, time);
}

} // namespace halite
