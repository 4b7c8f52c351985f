#include "md/evaluation.hpp"

#include "md/force_schedule.hpp"
#include "md/share_out.hpp"

namespace halite {

Evaluation evaluate(const System& system, const RunPlan& plan, const Resources& resources)
{
    Streams streams(resources);
    Domain domain(system.model, plan, streams.stateRoutes(), streams.state(),
                  shareOut(system, plan.startOf(system), plan, resources.ranks));
    ForceSchedule schedule(system.model, plan, streams, domain);
    domain.repartition(system.box);
    schedule.compute({.output = Output::forcesAndSums, .groupEnergies = true}, system.box);
    Evaluation result{schedule.collectSums(system.box), domain.atoms.gather(schedule.forces()),
                      schedule.collectGroupEnergies(), std::string(schedule.pairs().description())};
    resources.ranks.sumAll(result.sums, result.groupEnergies);
    return result;
}

} // namespace halite
