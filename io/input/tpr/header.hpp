// The start of a .tpr file: which format it has, and what it holds.
#pragma once

#include "io/input/tpr/cursor.hpp"

namespace halite::tpr {

struct Header {
    int atomCount = 0;
    int temperatureGroupCount = 0;
    bool hasVelocities = false;
    bool hasForces = false;
};

/// Refuses files of other kinds and versions, and sets the cursor to the format of what follows.
Header readHeader(Cursor& in);

} // namespace halite::tpr
