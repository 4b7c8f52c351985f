// The .mdp keys that change nothing in a run that Halite accepts.
#pragma once

#include "io/input/text/key_values.hpp"

#include <span>

namespace halite::text {

struct KeyWithoutEffect {
    std::string_view key;
    std::string_view usual; ///< grompp's default
    std::string_view reason;
};

std::span<const KeyWithoutEffect> keysWithoutEffect();

/// Makes these keys known, and notes each one that has another value than its default.
void noteKeysWithoutEffect(KeyValues& file, Remarks& remarks);

} // namespace halite::text
