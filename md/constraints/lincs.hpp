// LINCS for chains and rings of constraints, across domains: Hess, J. Chem. Theory Comput. 4, 116 (2008).
// A rank solves for its guests too. They reach far enough that what it lacks beyond them never shows at home.
// All must be called by all ranks together.
#pragma once

#include "md/constraints/constraint_groups.hpp"
#include "md/fault.hpp"

namespace halite {

/// A tie of a home atom or a guest. Each constraint is there twice, so that every atom can be worked on by itself.
struct NetworkEdge {
    int other;
    float length, reducedMass;
    bool isInTriangle;
};

struct NetworkNode {
    int atom;
    float invMass;
    Range edges;
};

/// What LINCS keeps for an edge.
struct EdgeState {
    Vec3 direction; ///< before the move
    float term, multiplier;
};

/// What a correction does beside moving the atoms.
struct CorrectionEffects {
    float velocityGain = 0;           ///< the velocities gain this much of each displacement
    Buffer<Tensor>* virial = nullptr; ///< gains that of forces which give those velocities over 1 / velocityGain
    FaultLog* faults = nullptr;
};

/// How well LINCS has met its constraints.
struct ConstraintErrors {
    static constexpr float unit = 1e-5F; ///< small enough that the squares outlast the rounding of sums

    double squares = 0, count = 0;

    HALITE_INLINE void add(const Vec3& bond, float length)
    {
        const float error = (norm(bond) / length - 1) / unit;
        squares += error * error, count++;
    }
    double relativeRms() const { return count > 0 ? unit * std::sqrt(squares / count) : 0; }
};

class ConstraintNetwork {
public:
    /// `rules` and `freeAxes` are a Domain's.
    ConstraintNetwork(const TieTable& table, LincsAccuracy accuracy, HomeAtoms& home, double groupRadius,
                      const Buffer<GroupRule>& rules, const Buffer<Vec3>& freeAxes);

    bool isEmpty() const { return ties_.size() == 0; }

    /// After each repartition.
    void plan(const Box& box);
    /// Takes the directions that the constraints will pull in from the home atoms' positions.
    void aim(const Box& box);
    /// Makes `positions` meet the constraints.
    void correct(const Box& box, Buffer<Vec3>& positions, const CorrectionEffects& effects);
    /// Takes from `motion` what would change a constrained length.
    void project(Buffer<Vec3>& motion);
    /// Adds those of the home atoms' positions.
    void sumErrors(const Box& box, Buffer<ConstraintErrors>& errors);

    struct View;

private:
    View view(Launch& launch);
    /// A negative `pass` is a projection.
    void runPass(int pass, const Box& box, Buffer<Vec3>& positions, const CorrectionEffects& effects);

    HomeAtoms& home_;
    LincsAccuracy accuracy_;
    bool hasTriangles_;
    const Buffer<GroupRule>& rules_;
    const Buffer<Vec3>& freeAxes_;
    Guests guests_;
    Buffer<int> tieStarts_;
    Buffer<Tie> ties_;
    Listing<NetworkEdge> edges_;
    Listing<NetworkNode> nodes_;
    Buffer<EdgeState> states_;
    Buffer<Vec3> pulls_, nextPulls_; ///< how far the latest term of the series moves each atom back
};

} // namespace halite
