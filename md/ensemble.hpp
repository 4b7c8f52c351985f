// The thermodynamic side of a run, from sums over all ranks: what is observed, and what the baths do about it.
#pragma once

#include "core/energies.hpp"
#include "md/integrator.hpp"
#include "physics/coupling.hpp"

#include <utility>

namespace halite {

/// At a whole step. Kinetic quantities are the mean of the half steps on either side.
struct Observables {
    ForceSums forces; ///< its virial includes that of the constraints
    double kineticEnergy = 0, temperature = 0, conservedEnergy = 0, mass = 0;
    double dispersionPressure = 0; ///< bar
    Tensor pressure{};             ///< bar
    std::vector<double> groupTemperatures;
};

/// Which of them look at the system after this step's update.
struct Coupling {
    bool thermostat = false, barostat = false, comRemoval = false;

    bool any() const { return thermostat || barostat || comRemoval; }
};

/// Thermostats, and Parrinello-Rahman, act within the update of the step after the one that they looked at.
class Ensemble {
public:
    /// `classes` lists the coupling classes that sums and scalings are indexed by.
    Ensemble(const Model& model, std::vector<CouplingClass> classes);

    Coupling couplingAt(std::int64_t step) const;

    Observables observe(const ForceSums& forces, const MotionSums& motion, const Box& box) const;

    /// What the baths do in this step's update; empty if nothing.
    std::vector<Drag> takeDrag() { return std::exchange(drag_, {}); }

    /// For the end of every step. It gives the scaling to apply now, if any. `kinetic` and `pressure` are needed only
    /// as far as `coupling` says.
    std::optional<Rescaling> couple(Coupling coupling, std::int64_t step, const std::vector<KineticSums>& kinetic,
                                    const Tensor& pressure, const Box& box);

private:
    std::vector<Tensor> byTemperatureGroup(const std::vector<KineticSums>& kinetic) const;
    std::vector<Vec3> comVelocities(const std::vector<KineticSums>& kinetic) const;
    void coupleTemperature(std::int64_t step, const std::vector<KineticSums>& kinetic);
    void couplePressure(std::int64_t step, const std::vector<KineticSums>& kinetic, const Tensor& pressure,
                        const Box& box, Rescaling& rescaling);
    double extendedEnergy(const Box& box) const;

    const Settings& settings_;
    std::vector<CouplingClass> classes_;
    double dispersionVirialTimesVolume_;
    double bathEnergy_ = 0;              ///< what the baths that scale have taken from the system
    std::vector<NoseHoover> noseHoover_; ///< by temperature group
    Vec3d strainRate_;                   ///< of Parrinello-Rahman, 1/ps
    std::vector<Drag> drag_;
    std::optional<Vec3d> nextStretch_;
};

} // namespace halite
