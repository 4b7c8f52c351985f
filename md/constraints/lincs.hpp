// LINCS for chains and rings of constraints, across domains: Hess, J. Chem. Theory Comput. 4, 116 (2008).
// A rank solves for its guests too. They reach far enough that what it lacks beyond them never shows at home.
// All must be called by all ranks together.
#pragma once

#include "md/constraints/constraint_groups.hpp"
#include "md/fault.hpp"

namespace halite {

/// A constraint of a home atom or a guest. Each constraint is there twice, so that every atom can be worked on by
/// itself.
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
    float velocityGain = 0; ///< the velocities gain each displacement times this
    FaultLog* faults = nullptr;
    Buffer<Tensor>* virial = nullptr; ///< that of the constraint forces is added to it
    float forceGain = 0;              ///< a constraint force is a mass times a displacement times this
};

/// How well LINCS has met its constraints.
struct ConstraintErrors {
    static constexpr float unit = 1e-5F; ///< small enough that the squares outlast the rounding of sums

    double squares = 0, count = 0;

    HALITE_INLINE void add(const Vec3& bond, float length)
    {
        const float error = (norm(bond) / length - 1) / unit;
        squares += error * error;
        count++;
    }
    double relativeRms() const { return count > 0 ? unit * std::sqrt(squares / count) : 0; }
};

class Lincs {
public:
    /// `rules` and `freeAxes` are a Domain's.
    Lincs(const ConstraintTable& table, LincsAccuracy accuracy, HomeAtoms& home, const StepParameters& parameters,
          double groupRadius, const Buffer<GroupRule>& rules, const Buffer<Vec3>& freeAxes);

    bool isEmpty() const { return constraints_.size() == 0; }

    /// After each repartition.
    void plan();
    /// Takes the directions that the constraints will pull in from the home atoms' positions.
    void aim();
    /// Makes `positions` meet the constraints.
    void correct(Buffer<Vec3>& positions, const CorrectionEffects& effects);
    /// Takes from `motion` what would change a constrained length.
    void project(Buffer<Vec3>& motion, const CorrectionEffects& effects = {});
    /// Adds those of the home atoms' positions.
    void sumErrors(Buffer<ConstraintErrors>& errors);

    struct View;

private:
    View view(Launch& launch);
    /// A negative `pass` is a projection.
    void runPass(int pass, Buffer<Vec3>& positions, const CorrectionEffects& effects);

    HomeAtoms& home_;
    const StepParameters& parameters_;
    LincsAccuracy accuracy_;
    bool hasTriangles_;
    const Buffer<GroupRule>& rules_;
    const Buffer<Vec3>& freeAxes_;
    ConstraintHalo halo_;
    Buffer<int> constraintStarts_;
    Buffer<AtomConstraint> constraints_;
    Listing<NetworkEdge> edges_;
    Listing<NetworkNode> nodes_;
    Buffer<EdgeState> states_;
    Buffer<Vec3> pulls_, nextPulls_; ///< how far the latest term of the series moves each atom back
};

} // namespace halite
