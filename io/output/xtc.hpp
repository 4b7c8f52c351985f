// The compressed trajectory, .xtc.
#pragma once

#include "io/output/trajectory.hpp"
#include "io/output/xdr_decoder.hpp"

namespace halite {

/// Positions are rounded to 1 / `precision` nm. The format has floats for time and box, and keeps only the low 32 bits
/// of the step.
std::unique_ptr<TrajectoryWriter> openXtc(const std::filesystem::path& path, int atomCount, double precision,
                                          const FileMark* kept);

/// Reads one frame. Throws InputError.
StoredFrame decodeXtcFrame(XdrDecoder& in);

/// The precision of an .xtc file's first frame, or nothing if the file does not begin with a frame.
std::optional<int> atomCountOfXtc(const std::filesystem::path& path);

} // namespace halite
