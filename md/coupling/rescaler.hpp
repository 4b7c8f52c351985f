// The scalings of positions and velocities that coupling applies outside the update.
#pragma once

#include "md/domain.hpp"

namespace halite {

/// It makes v' = factor (v - comVelocity).
struct ClassRescaling {
    Vec3 comVelocity{};
    float factor = 1;
};

struct Rescaling {
    std::vector<ClassRescaling> classes; ///< may be empty
    Box boxScaling = identity;           ///< of the positions
    bool slowsAtoms = false;             ///< whether the velocities get the inverse of that scaling

    bool doesNothing() const { return classes.empty() && boxScaling == identity; }
};

class Rescaler {
public:
    Rescaler(int classes, Domain& domain);

    /// If it has `classes`, the host must have waited for the atoms' stream since the last one that had.
    void apply(const Rescaling& rescaling);

private:
    Domain& domain_;
    Buffer<ClassRescaling> classes_, classesOnHost_;
};

} // namespace halite
