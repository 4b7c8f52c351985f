// The compressed trajectory, .xtc.
#pragma once

#include "io/output/trajectory.hpp"
#include "io/output/xdr_decoder.hpp"

namespace halite {

/// Positions are rounded to 1 / `precision` nm. The format has floats for time and box, and keeps only the low 32 bits
/// of the step.
std::unique_ptr<TrajectoryWriter> openXtc(const std::filesystem::path& path, int atomCount, double precision,
                                          const FileMark* kept);

/// Throws InputError.
StoredFrame decodeXtcFrame(XdrDecoder& in);

/// That of its first frame. Nothing if it does not begin with one.
std::optional<int> atomCountOfXtc(const std::filesystem::path& path);

} // namespace halite
