// The H5MD trajectory: version 1.1 of that standard, laid out so that both GROMACS and MDAnalysis find the data.
#pragma once

#include "io/output/trajectory.hpp"

namespace halite {

std::unique_ptr<TrajectoryWriter> openH5md(const std::filesystem::path& path, int atomCount,
                                           const FrameIntervals& intervals, const FileMark* kept);

/// The intervals decide which group holds each quantity. This throws InputError unless a file that was written with
/// those `before` can go on with those of `now`. openH5md() checks the same against the file itself.
void checkH5mdIntervals(const std::filesystem::path& path, const FrameIntervals& before, const FrameIntervals& now);

} // namespace halite
