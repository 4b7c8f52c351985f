// The numbers by which a .tpr file refers to interaction functions, and how it stores their parameters.
#pragma once

#include "io/input/functions.hpp"
#include "io/input/tpr/cursor.hpp"

namespace halite::tpr {

struct StoredFunction {
    const Function* function = nullptr; ///< null for a line of the energy file; those share the numbering
    Fields parameters;
    int realsOfStateA = 0; ///< they come first
};

/// In the numbering of the file at hand.
std::vector<StoredFunction> functionsOf(const Cursor& file);

} // namespace halite::tpr
