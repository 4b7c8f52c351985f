// The methods that an .mdp file can switch on and Halite does not support.
#pragma once

#include "io/input/text/key_values.hpp"
#include "io/input/unsupported_features.hpp"

#include <span>

namespace halite::text {

/// A method is off if its key has no value, a word for no, or only zeros.
struct SpecialMethod {
    std::string_view key;
    Unsupported::Scope scope;
    std::string_view otherKeys; ///< ignored while it is off; a list for KeyValues::accept()
    std::string_view name;      ///< for the refusal; if empty, that says KEY = VALUE
};

std::span<const SpecialMethod> specialMethods();

/// Names the methods in use, and makes the keys of all of them known.
void findSpecialMethods(KeyValues& file, UnsupportedFeatures& unsupported);

} // namespace halite::text
