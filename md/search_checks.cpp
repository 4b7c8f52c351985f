#include "md/search_checks.hpp"

#include <fmt/format.h>

namespace halite {
namespace {

/// Terms are measured at the last step's positions. They have since grown by less than `mostGrowth`, if no atom has
/// moved further than `mostMove`; a virtual site may move three times as far as its atoms. Both are in nm.
constexpr double mostMove = 0.05, mostGrowth = 6 * mostMove;

struct Counts {
    double faults, marginsExceeded, longTerms, assignedTerms;
    HomeAtoms::Outliers atoms;
    ConditionMeter::Sums conditions;
};

} // namespace

SearchChecks::SearchChecks(Engine& engine, StepMonitor& steps, RankMonitor& ranks)
    : engine_(engine), steps_(steps), ranks_(ranks), leastReach_(engine.plan().reach.interaction)
{
    if (engine.plan().listConditions) meter_.emplace(engine.model(), engine.home());
}

SearchFindings SearchChecks::beforeMigration(std::span<double> votes)
{
    const Communicator& ranks = engine_.ranks();
    const Box& box = engine_.cell();
    ForceSchedule& forces = engine_.forces();
    // The density that a rank sees depends on which atoms it has, which a restart must not change.
    ConditionMeter* const meter = meter_ && !engine_.plan().reproducible ? &*meter_ : nullptr;
    if (meter) meter->start(box);
    const Fault fault = engine_.domain().faults.read();
    Counts counts{.faults = double(!fault.isEmpty()),
                  .marginsExceeded = double(forces.marginWasExceeded()),
                  .longTerms = double(forces.hasTermLongerThan(leastReach_ - mostGrowth)),
                  .assignedTerms = double(forces.termCount().onThisRank),
                  .atoms = engine_.domain().atoms.countOutliers(box, mostMove / engine_.model().settings.timeStep),
                  .conditions = meter ? meter->read() : ConditionMeter::Sums{}};
    std::vector<double> loads(ranks.size());
    loads[ranks.rank()] = ranks_.measure();
    {
        const ScopedTimer timer(engine_.streams().local().device().timings(), "MPI: loads");
        ranks.sumAll(counts, loads, votes);
    }

    if (counts.faults > 0) steps_.handle(fault, engine_.step());
    if (counts.assignedTerms != double(forces.termCount().inSystem))
        throw SharedError(
            fmt::format("step {}: the last search lost bonded terms; give -rdd a longer distance", engine_.step()));
    return {.marginWasExceeded = counts.marginsExceeded > 0,
            .areAllNear = counts.atoms.far == 0,
            .termsFit = counts.longTerms + counts.atoms.fast == 0,
            .loads = std::move(loads),
            .conditions = meter ? std::optional(meter->conditionsOf(counts.conditions, box)) : std::nullopt};
}

std::optional<AtomConditions> SearchChecks::afterMigration(const std::function<void()>& meanwhile)
{
    if (meter_) meter_->start(engine_.cell());
    if (meanwhile) meanwhile();
    steps_.check(engine_.step());
    if (!meter_) return std::nullopt;
    ConditionMeter::Sums sums = meter_->read();
    engine_.ranks().sumAll(sums);
    return meter_->conditionsOf(sums, engine_.cell());
}

} // namespace halite
