// XTC's lossless packing of points on an integer lattice.
#pragma once

#include "core/base/vec.hpp"
#include "io/output/xdr_decoder.hpp"
#include "io/output/xdr_encoder.hpp"

#include <span>

namespace halite {

/// In magnitude. It keeps an axis's range below 2^30, from where decoders disagree on how many bits it takes.
inline constexpr int maxXtcCoordinate = (1 << 29) - 1;

/// Appends the points' bounds and their packed bits to `record`. There must be at least one.
void packXtcPoints(std::span<const Int3> points, XdrEncoder& record);

/// The reverse, for any writer's packing. The length of the bits has 64 bits itself if `isLarge`.
std::vector<Int3> unpackXtcPoints(int count, bool isLarge, XdrDecoder& in);

} // namespace halite
