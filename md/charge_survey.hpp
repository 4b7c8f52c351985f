// Measures how a system's charges are arranged, which decides the errors of its Ewald sums.
#pragma once

#include "core/model/system.hpp"
#include "physics/ewald_error.hpp"

#include <span>

namespace halite {

/// `positions` must have the virtual sites in place.
ChargeSurvey surveyCharges(const Topology& topology, std::span<const Vec3> positions, const Box& box);

} // namespace halite
