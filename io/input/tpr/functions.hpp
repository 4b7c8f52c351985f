// The numbers by which a .tpr file refers to interaction functions, and how it stores their parameters.
#pragma once

#include "io/input/functions.hpp"
#include "io/input/tpr/cursor.hpp"

namespace halite::tpr {

struct StoredFunction {
    const Function* function = nullptr; ///< null for an energy term, which shares this numbering
    Fields parameters;
    int realsOfStateA = 0; ///< stored before the other fields
};

/// The functions, indexed by their numbers in this file's version.
std::vector<StoredFunction> functionsOf(const Cursor& file);

} // namespace halite::tpr
