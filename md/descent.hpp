// The moves of steepest descent. The velocities, which migrate with the atoms, hold the way back from the last one.
#pragma once

#include "md/constraint_groups.hpp"

namespace halite {

struct LargestForce {
    float size = 0; ///< infinite if it is not finite
    int atom = 0;
};

class Descent {
public:
    Descent(const Model& model, const ConstraintGroups& groups, HomeAtoms& home);

    /// On this rank, without the parts that constraints take up. It waits for the stream.
    LargestForce largestForce(const Buffer<Vec3>& forces);
    /// Moves each atom by `scale` times its force, and meets the constraints.
    void move(const Buffer<Vec3>& forces, float scale);
    /// Meets the constraints, and no more.
    void constrain();
    void undo();

private:
    void displace(const Buffer<Vec3>* forces, float scale);

    HomeAtoms& home_;
    LincsAccuracy lincs_;
    Buffer<GroupRule> rules_;
    Buffer<std::uint64_t> largest_; ///< the force's bits, which order as it does, above the atom's id
};

} // namespace halite
