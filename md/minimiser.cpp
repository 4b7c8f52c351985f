#include "md/minimiser.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace halite {

Minimiser::Minimiser(const System& system, const RunPlan& plan, const Resources& resources)
    : model_(system.model), ranks_(resources.ranks), box_(system.box), streams_(resources),
      home_(ranks_, plan.domains, streams_.state(), plan.groups.members(), plan.share(system, ranks_)),
      forces_(model_, plan, ranks_, streams_, home_), descent_(model_, plan.groups, home_),
      stride_(model_.settings.minimisation.firstStride)
{
    if (!model_.settings.continuation) descent_.constrain();
    accept(evaluate());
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
    constexpr double growth = 1.2, shrinkage = 0.2; // GROMACS's
    while (status() == Status::descending) {
        descent_.move(forces_.forces(), float(stride_ / largest_.size));
        step_++;
        if (const ForceSums tried = evaluate(); tried.potential() < sums_.potential()) {
            stride_ *= growth;
            accept(tried);
            return;
        }
        // The old forces did not migrate with the atoms, so they are computed again.
        stride_ *= shrinkage;
        descent_.undo();
        accept(evaluate());
    }
}

ForceSums Minimiser::evaluate()
{
    home_.repartition(box_);
    forces_.compute({.output = Output::forcesAndSums}, box_);
    return ranks_.sumOfDoubles(forces_.collectSums(box_));
}

void Minimiser::accept(const ForceSums& sums)
{
    const LargestForce own = descent_.largestForce(forces_.forces());
    sums_ = sums;
    largest_ = std::ranges::max(ranks_.gather(std::span(&own, 1), true), {}, &LargestForce::size);
    if (!std::isfinite(largest_.size))
        throw SharedError(
            fmt::format("step {}: the force on {} is not finite; it lies on top of another atom, so move one of them",
                        step_, model_.topology.describeAtom(largest_.atom)));
}

} // namespace halite
