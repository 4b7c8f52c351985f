// The thermodynamic side of a run, from sums over all ranks: what is observed, and what the baths do about it.
#pragma once

#include "core/energies.hpp"
#include "md/integrator.hpp"

namespace halite {

/// At a whole step. Kinetic quantities are the mean of the half steps on either side.
struct Observables {
    ForceSums forces; ///< its virial includes that of the constraints
    double kineticEnergy = 0, temperature = 0, conservedEnergy = 0, mass = 0;
    double dispersionPressure = 0; ///< bar
    Tensor pressure{};             ///< bar
    std::vector<double> groupTemperatures;
};

/// Which of them act after this step's update.
struct Coupling {
    bool thermostat = false, barostat = false, comRemoval = false;

    bool any() const { return thermostat || barostat || comRemoval; }
};

class Ensemble {
public:
    explicit Ensemble(const Model& model);

    Coupling couplingAt(std::int64_t step) const;

    Observables observe(const ForceSums& forces, const MotionSums& motion, const Box& box) const;

    /// `pressure` is needed by a barostat alone.
    Rescaling couple(Coupling coupling, std::int64_t step, const std::vector<KineticSums>& kinetic,
                     const Tensor& pressure, double volume);

private:
    const Settings& settings_;
    double dispersionVirialTimesVolume_;
    double bathEnergy_ = 0; ///< what the thermostat and the barostat have taken from the system
};

} // namespace halite
