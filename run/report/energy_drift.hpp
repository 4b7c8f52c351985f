// How well a job conserved energy, for the end of the log.
#pragma once

#include "core/model/system.hpp"
#include "md/coupling/observer.hpp"

#include <optional>
#include <string>

namespace halite {

/// As in mdrun, the drift is the change of the conserved energy from the job's first sample to its last, over the time
/// between them and the number of atoms.
class EnergyDrift {
public:
    /// `model` must outlive this.
    explicit EnergyDrift(const Model& model) : model_(model) {}

    void add(double time, const Observables& seen);
    /// The lines for the log, in mdrun's layout. There are none if the integrator conserves nothing, or no time has
    /// passed.
    std::string lines(int part) const;

private:
    struct Sample {
        double time = 0, energy = 0;
    };

    const Model& model_;
    std::optional<Sample> first_;
    Sample last_;
};

} // namespace halite
