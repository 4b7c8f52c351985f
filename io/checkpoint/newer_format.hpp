// The refusal of a checkpoint from a later release.
#pragma once

#include "core/base/error.hpp"

namespace halite {

/// Such a file is not damaged, so nothing falls back on an older one.
class NewerFormat : public InputError {
public:
    NewerFormat(std::string_view origin, int found, int newest)
        : InputError(origin, "has format version {}, and this Halite reads up to version {}; use a newer one", found,
                     newest)
    {
    }
};

} // namespace halite
