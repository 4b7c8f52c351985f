// The sums over a rank's atoms that reports and coupling need beside those of the forces.
#pragma once

#include "core/forces/step_work.hpp"
#include "md/domain.hpp"
#include "physics/flow_profile.hpp"

namespace halite {

/// Of one class of atoms.
struct KineticSums {
    Tensor energy{};
    Vec3d momentum{};
    double mass = 0;
    double byLambda = 0; ///< of the energy, at these velocities
};

/// Of one class of atoms, with w the shape of the FlowProfile at each. They take that flow out of the KineticSums.
struct FlowSums {
    Tensor mixed{}, square{}; ///< of m (v w + w v) / 2 and of m w w
    Vec3d momentum{};         ///< of m w
};

class MotionSums {
public:
    /// Leap-frog reports the mean of two half steps. Other integrators have only the present one.
    enum class Moment : std::uint8_t { earlier, present };

    /// What has been summed since the last collect().
    struct Totals {
        std::vector<KineticSums> earlier, present;      ///< by class
        std::vector<FlowSums> earlierFlow, presentFlow; ///< likewise; empty without a FlowProfile
        ConstraintSums constraints;
        ConstraintErrors constraintErrors;
        Fault fault;
    };

    MotionSums(int classes, Domain& domain, const DrivingSettings& driving);

    /// Where the integrator books them; null unless the step needs them.
    Buffer<ConstraintSums>* constraintSums(const StepWork& work) { return work.virial ? &constraints_ : nullptr; }
    void addKineticEnergy(Moment moment);
    /// Of all constraints but those of rigid waters, which have an exact solution. Collective.
    void addConstraintErrors();

    /// Copies the sums and any fault to the host, and clears the sums. A CUDA graph may hold this.
    void copyToHost();
    /// After that: waits for the stream, and gives this rank's share. `withErrors` says whether
    /// addConstraintErrors() has been called for it.
    Totals collect(bool withErrors);

private:
    Domain& domain_;
    HomeAtoms& home_;
    Stream& stream_;
    int classes_;
    Buffer<KineticSums> kinetic_, kineticOnHost_;
    FlowProfile profile_;
    Buffer<FlowSums> flow_, flowOnHost_;
    Buffer<ConstraintSums> constraints_, constraintsOnHost_;
    Buffer<ConstraintErrors> errors_, errorsOnHost_;
};

} // namespace halite
