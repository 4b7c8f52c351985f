// The full-precision trajectory, .trr.
#pragma once

#include "io/output/trajectory.hpp"
#include "io/output/xdr_decoder.hpp"

namespace halite {

/// The format has floats for time and box too, and keeps only the low 32 bits of the step.
std::unique_ptr<TrajectoryWriter> openTrr(const std::filesystem::path& path, int atomCount, const FileMark* kept);

/// Reads one frame, in single or double precision. Throws InputError.
StoredFrame decodeTrrFrame(XdrDecoder& in);

} // namespace halite
