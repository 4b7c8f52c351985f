// The moves of a minimiser along the forces. The velocities, which migrate with the atoms, hold the way back from the
// last one.
#pragma once

#include "md/domain.hpp"

namespace halite {

/// Of the forces without the parts that constraints and freezing take up.
struct ForceSizes {
    float largest = 0; ///< infinite if it is not finite
    int atom = 0;      ///< which has the largest
    double squares = 0;
};

class DownhillMoves {
public:
    /// All members are collective.
    explicit DownhillMoves(Domain& domain);

    /// Keeps the forces for the next move, and returns this rank's sizes of them. It waits for the stream.
    ForceSizes takeForces(const Buffer<Vec3>& forces);
    /// Those, without the parts that would change a constrained length.
    const Buffer<Vec3>& constrainedForces() const { return forces_; }

    /// Moves each atom by `scale` times its force, and meets the constraints. With 0 it does no more than that.
    /// Returns false if, on any rank, the move was too long for the constraints to be met.
    bool move(float scale);
    void undo();

private:
    Domain& domain_;
    HomeAtoms& home_;
    Buffer<Vec3>& forces_; ///< a field that migrates with the atoms
    Buffer<PackedMaximum> largest_;
    Buffer<double> squares_;
};

} // namespace halite
