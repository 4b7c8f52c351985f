// Counter-based random numbers: the same on every rank, and with no state to carry from step to step.
#pragma once

#include <cstdint>

namespace halite {

enum class RandomPurpose : std::uint8_t { thermostat, barostat, langevin };

/// The numbers for one purpose, step and item.
class RandomStream {
public:
    RandomStream(std::uint64_t seed, RandomPurpose purpose, std::int64_t step, std::uint64_t item = 0);

    double uniform(); ///< in (0, 1)
    double normal();
    /// The sum of `count` squared normal numbers; `count` need not be whole.
    double chiSquared(double count);

private:
    std::uint64_t seed_, purpose_, step_, item_, drawn_ = 0;
};

} // namespace halite
