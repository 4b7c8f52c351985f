// XTC's lossless packing of points on an integer lattice.
#pragma once

#include "core/base/vec.hpp"
#include "io/output/xdr_decoder.hpp"
#include "io/output/xdr_encoder.hpp"

#include <span>

namespace halite {

/// The largest magnitude of a coordinate. It keeps an axis's range below 2^30, where decoders start to disagree.
inline constexpr int maxXtcCoordinate = (1 << 29) - 1;

/// Appends the points' bounds and their packed bits to `record`. There must be at least one.
void packXtcPoints(std::span<const Int3> points, XdrEncoder& record);

/// Unpacks the points, whichever program packed them. If `isLarge`, the length of the bit stream is a 64-bit number.
std::vector<Int3> unpackXtcPoints(int count, bool isLarge, XdrDecoder& in);

} // namespace halite
