// The methods that an .mdp file can switch on and Halite lacks.
#pragma once

#include "io/input/lacking.hpp"
#include "io/input/text/key_values.hpp"

#include <span>

namespace halite::text {

/// A method is off if its key has no value, a word for no, or only zeros.
struct SpecialMethod {
    std::string_view key;
    Unsupported::Scope scope;
    std::string_view otherKeys; ///< which mean nothing while it is off; as KeyValues::accept() takes them
    std::string_view name;      ///< if it is not KEY = VALUE
};

std::span<const SpecialMethod> specialMethods();

/// Names the methods in use, and makes the keys of all of them known.
void findSpecialMethods(KeyValues& file, Lacking& lacking);

} // namespace halite::text
