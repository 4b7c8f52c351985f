// Leap-frog, plain or stochastic, with constraints, and the sums and scalings of velocities that coupling needs.
#pragma once

#include "md/constraint_groups.hpp"
#include "physics/langevin.hpp"

#include <optional>

namespace halite {

/// Of one coupling class.
struct KineticSums {
    Tensor energy{};
    Vec3d momentum{};
    double mass = 0;
};

/// The first group that could not be moved. It stays where it was, so positions are always fit to become indices.
struct Fault {
    enum Cause : int { none, forceNotFinite, tooFast, constraintFailed };

    int cause = none;
    int atom = 0;
    std::int64_t step = 0;
};

/// This rank's share of what has been summed since the last collect().
struct MotionSums {
    std::vector<KineticSums> before, after; ///< the update, by coupling class
    Tensor constraintVirial{};
};

/// With it, an update gives the velocity after (before v + dt F / m).
struct Drag {
    Vec3 before{1, 1, 1};
    float after = 1;
};

struct Rescaling {
    std::vector<Vec3> drifts; ///< to take from the velocities, by coupling class
    Vec3 stretch{1, 1, 1};    ///< of the positions
    bool slowsAtoms = false;  ///< whether the velocities are divided by the stretch
};

class Integrator {
public:
    enum class Moment : std::uint8_t { beforeUpdate, afterUpdate };

    Integrator(const Model& model, const ConstraintGroups& groups, const std::vector<CouplingClass>& classes,
               HomeAtoms& home);

    /// Makes the positions, and the velocities that led to them, meet the constraints.
    void constrainStart(std::int64_t step);
    /// `drag` is by coupling class, or empty.
    void advance(const Buffer<Vec3>& forces, const std::vector<Drag>& drag, std::int64_t step, bool withVirial);
    void sumKineticEnergy(Moment moment);
    void rescale(const Rescaling& rescaling);

    // Both wait for the stream.
    const MotionSums& collect();
    std::optional<Fault> fault();

private:
    HomeAtoms& home_;
    Stream& stream_;
    float timeStep_;
    LincsAccuracy lincs_;
    int classes_;
    std::uint64_t seed_;
    Buffer<LangevinBath> baths_; ///< by coupling class; empty unless the integrator is stochastic
    Buffer<GroupRule> rules_;
    Buffer<float> massByKind_;
    Buffer<Drag> drag_, dragOnHost_;
    Buffer<Vec3> drifts_, driftsOnHost_;
    Buffer<KineticSums> kinetic_, kineticOnHost_;
    Buffer<Tensor> virial_, virialOnHost_;
    Buffer<Fault> fault_, faultOnHost_;
    MotionSums collected_;
};

} // namespace halite
