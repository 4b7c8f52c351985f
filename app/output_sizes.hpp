#pragma once

#include "core/model/system.hpp"

namespace halite {

struct OutputSize {
    std::string_view extension;
    std::int64_t frames = 0;
    double bytes = 0;
};

/// An estimate for each file of a run of this many steps that grows with the system or the run.
std::vector<OutputSize> outputSizes(const System& system, std::int64_t steps);

} // namespace halite
