// The H5MD trajectory: version 1.1 of that standard, laid out so that both GROMACS and MDAnalysis find the data.
#pragma once

#include "io/output/trajectory.hpp"

namespace halite {

std::unique_ptr<TrajectoryWriter> openH5md(const std::filesystem::path& path, int atomCount,
                                           const FrameIntervals& intervals, const FileMark* kept);

} // namespace halite
