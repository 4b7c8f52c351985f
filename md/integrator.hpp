// Leap-frog with constraints, and the sums and scalings of velocities that coupling needs.
#pragma once

#include "md/constraint_groups.hpp"

#include <optional>

namespace halite {

/// Of one temperature group.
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
    std::vector<KineticSums> before, after; ///< the update, by temperature group
    Tensor constraintVirial{};
};

/// v becomes factor[group] (v - drift) / stretch, and x becomes x stretch.
struct Rescaling {
    std::vector<float> factors;
    Vec3 drift{};
    Vec3 stretch{1, 1, 1};
};

class Integrator {
public:
    enum class Moment : std::uint8_t { beforeUpdate, afterUpdate };

    Integrator(const Model& model, const ConstraintGroups& groups, HomeAtoms& home);

    /// Makes the positions, and the velocities that led to them, meet the constraints.
    void constrainStart(std::int64_t step);
    void advance(const Buffer<Vec3>& forces, std::int64_t step, bool withVirial);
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
    int temperatureGroups_;
    Buffer<GroupRule> rules_;
    Buffer<float> massByKind_, factors_, factorsOnHost_;
    Buffer<KineticSums> kinetic_, kineticOnHost_;
    Buffer<Tensor> virial_, virialOnHost_;
    Buffer<Fault> fault_, faultOnHost_;
    MotionSums collected_;
};

} // namespace halite
