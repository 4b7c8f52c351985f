#include "md/minimisers/minimiser.hpp"

#include "md/minimisers/steepest_descent.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace halite {

Minimiser::Minimiser(const System& system, const RunPlan& plan, const Resources& resources, const Methods& methods)
    : engine_(system, plan, resources, plan.startOf(system), methods), moves_(engine_.domain())
{
    if (!system.model.settings.continuation) {
        engine_.repartition();
        moves_.move(0);
    }
    accept(engine_.evaluate());
}

Minimiser::Status Minimiser::status() const
{
    constexpr double shortestStep = 1e-6; // nm; about what a float position resolves
    const Settings& settings = engine_.model().settings;
    if (largest_.size < settings.minimisation.forceTolerance || largest_.size == 0) return Status::converged;
    if (step_ == settings.steps) return Status::outOfSteps;
    return stepSize() < shortestStep ? Status::outOfPrecision : Status::descending;
}

bool Minimiser::tryMove(float scale)
{
    step_++;
    // A move that the constraints cannot follow is too long, even if the atoms that did move lower the energy.
    if (moves_.move(scale))
        if (Energies energies = engine_.evaluate(); energies.sums.potential() < lowest_.sums.potential()) {
            accept(std::move(energies));
            return true;
        }
    moves_.undo();
    return false;
}

void Minimiser::accept(Energies energies)
{
    lowest_ = std::move(energies);
    const Communicator& ranks = engine_.ranks();
    const Topology& topology = engine_.model().topology;
    ForceSizes own = moves_.takeForces(engine_.forces().forces());
    const ForceSizes top = std::ranges::max(ranks.gather<ForceSizes>({&own, 1}, true), {}, &ForceSizes::largest);
    ranks.sumAll(own.squares);
    largest_ = {top.largest, top.atom};
    forceNorm_ = std::sqrt(own.squares / topology.atomCount());
    if (!std::isfinite(largest_.size))
        throw SharedError(
            fmt::format("step {}: the force on {} is not finite; it lies on top of another atom, so move one of them",
                        step_, topology.describeAtom(largest_.atom)));
}

std::unique_ptr<Minimiser> makeMinimiser(const System& system, const RunPlan& plan, const Resources& resources,
                                         const Methods& methods)
{
    return std::make_unique<SteepestDescent>(system, plan, resources, methods);
}

} // namespace halite
