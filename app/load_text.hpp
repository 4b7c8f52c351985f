#pragma once

#include "comm/communicator.hpp"
#include "core/system.hpp"
#include "io/input/text_input.hpp"

namespace halite {

/// The root reads the files and prints the warnings. The other ranks then repeat its work on what it has read.
System loadText(const TextInput& input, const Communicator& ranks);

} // namespace halite
