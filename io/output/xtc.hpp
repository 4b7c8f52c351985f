// The compressed trajectory, .xtc.
#pragma once

#include "io/output/trajectory.hpp"

namespace halite {

/// Positions are rounded to 1 / `precision` nm. The format has floats for time and box, and keeps only the low 32 bits
/// of the step.
std::unique_ptr<TrajectoryWriter> openXtc(const std::filesystem::path& path, int atomCount, double precision);

} // namespace halite
