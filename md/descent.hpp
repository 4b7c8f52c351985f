// The moves of steepest descent. The velocities, which migrate with the atoms, hold the way back from the last one.
#pragma once

#include "md/domain.hpp"

namespace halite {

struct LargestForce {
    float size = 0; ///< infinite if it is not finite
    int atom = 0;
};

class Descent {
public:
    /// The box stays as it is. All members must be called by all ranks together.
    Descent(Domain& domain, const Box& box);

    /// Keeps the forces for the next move, and returns this rank's largest without the parts that constraints and
    /// freezing take up. It waits for the stream.
    LargestForce takeForces(const Buffer<Vec3>& forces);
    /// Moves each atom by `scale` times its force, and meets the constraints. With 0 it does no more than that.
    void move(float scale);
    void undo();

private:
    Domain& domain_;
    HomeAtoms& home_;
    Box box_;
    Buffer<Vec3> forces_;
    Buffer<std::uint64_t> largest_; ///< the force's bits, which order as it does, above the atom's id
};

} // namespace halite
