#pragma once

#include "core/system.hpp"
#include "io/input/text_input.hpp"

namespace halite {

/// It prints the warnings, also before an error.
System loadText(const TextInput& input);

} // namespace halite
