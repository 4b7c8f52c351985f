// The full-precision trajectory, .trr.
#pragma once

#include "io/output/trajectory.hpp"

namespace halite {

/// The format has floats for time and box too, and keeps only the low 32 bits of the step.
std::unique_ptr<TrajectoryWriter> openTrr(const std::filesystem::path& path, int atomCount);

} // namespace halite
