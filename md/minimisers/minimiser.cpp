#include "md/minimisers/minimiser.hpp"

#include "md/share_out.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace halite {

Minimiser::Minimiser(const System& system, const RunPlan& plan, const Resources& resources)
    : model_(system.model), ranks_(resources.ranks), box_(system.box), streams_(resources),
      domain_(model_, plan, streams_.stateRoutes(), streams_.state(),
              shareOut(system, plan.startOf(system), plan, ranks_)),
      forces_(model_, plan, streams_, domain_), descent_(domain_, box_),
      stride_(model_.settings.minimisation.firstStride)
{
    if (!model_.settings.continuation) {
        domain_.repartition(box_);
        descent_.move(0);
    }
    evaluate();
    accept();
}

Minimiser::Status Minimiser::status() const
{
    constexpr double shortestStride = 1e-6; // nm; about what a float position resolves
    const Settings& settings = model_.settings;
    if (largest_.size < settings.minimisation.forceTolerance || largest_.size == 0) return Status::converged;
    if (step_ == settings.steps) return Status::outOfSteps;
    return stride_ < shortestStride ? Status::outOfPrecision : Status::descending;
}

void Minimiser::descend()
{
    constexpr double growth = 1.2, shrinkage = 0.5; // mdrun's
    while (status() == Status::descending) {
        const double lowest = sums_.potential();
        step_++;
        // A move that the constraints cannot follow is too long, even if the atoms that did move lower the energy.
        const bool isValid = descent_.move(float(stride_ / largest_.size));
        if (isValid) evaluate();
        const bool isLower = isValid && sums_.potential() < lowest;
        stride_ *= isLower ? growth : shrinkage;
        if (!isLower) descent_.undo();
        if (!isValid) continue;
        if (!isLower) evaluate(); // the old forces did not migrate with the atoms
        accept();
        if (isLower) return;
    }
}

void Minimiser::evaluate()
{
    domain_.repartition(box_);
    forces_.compute({.output = Output::forcesAndSums, .groupEnergies = true}, box_);
    sums_ = forces_.collectSums(box_), groupEnergies_ = forces_.collectGroupEnergies();
    ranks_.sumAll(sums_, groupEnergies_);
}

void Minimiser::accept()
{
    ForceSizes own = descent_.takeForces(forces_.forces());
    const ForceSizes top = std::ranges::max(ranks_.gather<ForceSizes>({&own, 1}, true), {}, &ForceSizes::largest);
    ranks_.sumAll(own.squares);
    largest_ = {top.largest, top.atom};
    forceNorm_ = std::sqrt(own.squares / model_.topology.atomCount());
    if (!std::isfinite(largest_.size))
        throw SharedError(
            fmt::format("step {}: the force on {} is not finite; it lies on top of another atom, so move one of them",
                        step_, model_.topology.describeAtom(largest_.atom)));
}

} // namespace halite
