// Leap-frog, plain or stochastic, with constraints, and the sums and scalings of velocities that coupling needs.
#pragma once

#include "md/domain.hpp"
#include "physics/langevin.hpp"

#include <optional>

namespace halite {

/// Of one class of atoms.
struct KineticSums {
    Tensor energy{};
    Vec3d momentum{};
    double mass = 0;
};

/// What has been summed since the last collect().
struct MotionSums {
    std::vector<KineticSums> before, after; ///< the update, by class
    Tensor constraintVirial{};
    ConstraintErrors constraintErrors;
    Fault fault;
};

/// With it, an update gives the velocity after (before v + dt F / m), where `before` is a matrix.
struct Drag {
    BoxF before;
    float after;
};

struct Rescaling {
    std::vector<Vec3> drifts; ///< to take from the velocities, by class; may be empty
    Box stretch = identity;   ///< of the positions
    bool slowsAtoms = false;  ///< whether the velocities get the inverse of the stretch
};

/// A class's part in stochastic dynamics.
struct BathRule {
    LangevinBath bath;
    Range annealing; ///< its points
    bool annealsPeriodically;
};

/// All that moves atoms must be called by all ranks together. None of it places the virtual sites.
class Integrator {
public:
    enum class Moment : std::uint8_t { beforeUpdate, afterUpdate };

    Integrator(const Model& model, const std::vector<AtomClass>& classes, Domain& domain, const StepClock& clock);

    /// Makes the positions, and the velocities that led to them, meet the constraints.
    void constrainStart(const Box& box);
    /// `drag` is by class, or empty.
    void advance(const Buffer<Vec3>& forces, const std::vector<Drag>& drag, const Box& box, bool withVirial);
    void sumKineticEnergy(Moment moment);
    /// Of all constraints but those of rigid waters, which have an exact solution.
    void sumConstraintErrors(const Box& box);
    void rescale(const Rescaling& rescaling);

    // Both wait for the stream, and give this rank's share.
    MotionSums collect();
    Fault fault();
    void clearFault();

private:
    void setUpBaths(const std::vector<AtomClass>& classes);
    void agitate(const Box& box);

    const Settings& settings_;
    Domain& domain_;
    HomeAtoms& home_;
    Stream& stream_;
    float timeStep_;
    int classes_;
    Buffer<BathRule> baths_; ///< by class; empty unless the integrator is stochastic
    Buffer<AnnealingPoint> annealing_;
    Buffer<float> massByKind_;
    Buffer<Drag> drag_, dragOnHost_;
    Buffer<Vec3> drifts_, driftsOnHost_;
    Buffer<KineticSums> kinetic_, kineticOnHost_;
    Buffer<Tensor> virial_, virialOnHost_;
    Buffer<ConstraintErrors> errors_, errorsOnHost_;
    bool hasErrors_ = false; ///< since the last collect()
    FaultLog faults_;
    Buffer<Fault> faultOnHost_;
};

} // namespace halite
