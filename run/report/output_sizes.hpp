// How large a run's files will be, for `halite check`.
#pragma once

#include "md/method.hpp"

namespace halite {

struct OutputSize {
    std::string_view extension;
    std::int64_t frames = 0;
    double bytes = 0;
};

/// Estimates for a run of this many steps. Files that grow with neither the system nor the run are left out.
std::vector<OutputSize> outputSizes(const System& system, const Methods& methods, std::int64_t steps);

} // namespace halite
