// integrator = sd: a leap-frog step, followed by friction and noise that act half way through its move.
#pragma once

#include "md/integrators/leap_frog.hpp"
#include "physics/langevin.hpp"

namespace halite {

class StochasticDynamics final : public LeapFrog {
public:
    /// The heat bath of one class of atoms.
    struct Bath {
        LangevinBath bath;
        Range annealing; ///< its points
        bool annealsPeriodically;
    };

    explicit StochasticDynamics(const IntegratorSetup& setup);

    void update(const StepWork& work) override;

private:
    const Settings& settings_;
    Domain& domain_;
    Buffer<Bath> baths_;
    Buffer<AnnealingPoint> annealing_;
};

} // namespace halite
