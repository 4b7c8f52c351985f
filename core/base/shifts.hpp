// The periodic images next to the box, numbered from 0 to 26.
#pragma once

#include "core/base/box.hpp"

#include <array>

namespace halite {

inline constexpr int shiftCount = 27, noShift = 13;

/// The offset of a periodic image, in box vectors.
HALITE_INLINE constexpr Int3 shiftSteps(int shift)
{
    return {shift / 9 - 1, shift / 3 % 3 - 1, shift % 3 - 1};
}

/// The offset of each periodic image, in nm.
using Shifts = std::array<Float4, shiftCount>;

inline Shifts shiftVectors(const Box& box)
{
    Shifts shifts{};
    for (int shift = 0; shift < shiftCount; shift++)
        shifts[shift] = makeFloat4(box.as<float>().cartesian(shiftSteps(shift).as<float>()), 0);
    return shifts;
}

} // namespace halite
