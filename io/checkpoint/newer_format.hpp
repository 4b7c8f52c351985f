// The refusal of a checkpoint from a later release.
#pragma once

#include "core/base/error.hpp"

namespace halite {

/// A newer file is not damaged, so this error never makes a run fall back on an older checkpoint.
class NewerFormat : public InputError {
public:
    NewerFormat(std::string_view origin, int found, int newest)
        : InputError(origin, "has format version {}, and this Halite reads up to version {}; use a newer one", found,
                     newest)
    {
    }
};

} // namespace halite
