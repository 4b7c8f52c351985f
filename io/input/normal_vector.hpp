#pragma once

#include "core/base/vec.hpp"

#include <Random123/boxmuller.hpp>
#include <Random123/philox.h>

namespace halite {

/// Three standard normal numbers, which depend on nothing but the arguments.
inline Vec3d normalVector(std::uint32_t seed, std::uint32_t item, std::uint32_t draw = 0)
{
    const auto bits = r123::Philox4x32()({{item, draw}}, {{seed}});
    const auto [x, y] = r123::boxmuller(bits[0], bits[1]);
    return {x, y, r123::boxmuller(bits[2], bits[3]).x};
}

} // namespace halite
