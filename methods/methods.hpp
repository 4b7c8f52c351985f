// The list of the optional methods.
#pragma once

#include "md/method.hpp"

namespace halite {

/// Those that the model asks for. Throws InputError for options that make no sense.
Methods methodsOf(const Model& model);

} // namespace halite
