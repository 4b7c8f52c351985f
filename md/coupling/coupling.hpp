// The thermodynamic side of a run, from sums over all ranks: what is observed, and what the baths do about it.
#pragma once

#include "core/forces/energies.hpp"
#include "core/forces/group_energies.hpp"
#include "md/integrators/integrator.hpp"
#include "physics/coupling.hpp"

namespace halite {

/// At a whole step. Kinetic quantities are the mean of the half steps on either side.
struct Observables {
    ForceSums forces; ///< its virial includes that of the constraints
    double kineticEnergy = 0, temperature = 0, conservedEnergy = 0, mass = 0;
    double dispersionPressure = 0; ///< bar
    Tensor pressure{};             ///< bar
    Box boxVelocity{};             ///< of Parrinello-Rahman
    double constraintError = 0;    ///< relative RMS, after the update
    std::vector<double> groupTemperatures;
    std::vector<double> velocityScales; ///< that the update applied, by temperature group
    std::vector<GroupPairEnergies> groupEnergies;
};

/// Which of them look at the system after this step's update.
struct Coupling {
    bool thermostat = false, barostat = false, comRemoval = false;

    bool any() const { return thermostat || barostat || comRemoval; }
};

/// Thermostats, and Parrinello-Rahman, act within the update of the step after the one that they looked at.
class Ensemble {
public:
    /// Sums and scalings are indexed like `classes`.
    Ensemble(const Model& model, std::vector<AtomClass> classes, CouplingState state);

    const CouplingState& state() const { return state_; }
    void setState(CouplingState state) { state_ = std::move(state); }
    Coupling couplingAt(std::int64_t step) const;
    /// Whether observe() needs the kinetic energy before the update, which the last step may have left.
    bool lacksEarlierKineticEnergy() const { return state_.kineticEnergies.empty(); }

    Observables observe(std::int64_t step, const ForceSums& forces, const MotionSums& motion, const Box& box) const;

    /// Of the whole system, at the moment of these sums.
    double temperatureOf(const std::vector<KineticSums>& kinetic) const;

    /// Whether the baths have left nothing for this step to do.
    bool isIdle() const;
    /// What the baths do in this step's update, by class; empty if nothing.
    std::vector<Drag> takeDrag(const Box& box);

    /// For the end of every step. It gives the scaling to apply now, if any. `kinetic` and `pressure` are needed only
    /// as far as `coupling` says.
    std::optional<Rescaling> couple(Coupling coupling, std::int64_t step, const std::vector<KineticSums>& kinetic,
                                    const Tensor& pressure, const Box& box);
    /// By class.
    std::vector<Vec3> comVelocities(const std::vector<KineticSums>& kinetic) const;
    /// The same lattice, with vectors that lean no further than they may.
    Box uprighted(const Box& box);

private:
    TemperatureGroup groupAt(std::size_t group, std::int64_t step) const;
    std::vector<Tensor> byTemperatureGroup(const std::vector<KineticSums>& kinetic) const;
    Box strainOfNextStep(const Box& box) const;
    void coupleTemperature(std::int64_t step);
    void couplePressure(std::int64_t step, const Tensor& pressure, const Box& box, Rescaling& rescaling);
    double extendedEnergy(std::int64_t step, const Box& box) const;

    const Settings& settings_;
    std::vector<AtomClass> classes_;
    double dispersionVirialTimesVolume_;
    CouplingState state_;
    std::vector<double> appliedScales_; ///< by the last takeDrag()
};

} // namespace halite
