#pragma once

#include "core/model/system.hpp"
#include "io/input/text_input.hpp"

namespace halite {

struct LoadedText {
    System system;
    std::vector<std::filesystem::path> files; ///< in the order in which they were read, some more than once
};

/// It prints the notes and warnings, also before an error.
LoadedText loadText(const TextInput& input);

} // namespace halite
