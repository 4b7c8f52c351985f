// integrator = steep.
#pragma once

#include "md/minimisers/minimiser.hpp"

namespace halite {

class SteepestDescent final : public Minimiser {
public:
    SteepestDescent(const System& system, const RunPlan& plan, const Resources& resources, const Methods& methods)
        : Minimiser(system, plan, resources, methods), stepSize_(system.model.settings.minimisation.firstStepSize)
    {
    }

    void descend() override
    {
        constexpr double growth = 1.2, shrinkage = 0.5; // mdrun's
        for (bool isLower = false; !isLower && status() == Status::descending;) {
            isLower = tryMove(float(stepSize_ / largestForce().size));
            stepSize_ *= isLower ? growth : shrinkage;
        }
    }

    double stepSize() const override { return stepSize_; }

private:
    double stepSize_;
};

} // namespace halite
