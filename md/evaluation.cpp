#include "md/evaluation.hpp"

#include "md/force_schedule.hpp"

#include <set>

namespace halite {

Evaluation evaluate(const System& system, const RunPlan& plan, const Resources& resources)
{
    Streams streams(resources);
    HomeAtoms home(resources.ranks, plan.domains, streams.state(), plan.groups.members(),
                   plan.share(system, resources.ranks));
    ForceSchedule schedule(system.model, plan, resources.ranks, streams, home);
    home.repartition(system.box);
    schedule.compute({.output = Output::forcesAndSums}, system.box);
    return {resources.ranks.sumOfDoubles(schedule.collectSums(system.box)), home.gather(schedule.forces())};
}

std::vector<EnergyKind> energyKindsOf(const Model& model)
{
    std::set<EnergyKind> kinds{EnergyKind::ljShortRange, EnergyKind::coulombShortRange};
    const auto counts = model.topology.moleculeCounts();
    for (std::size_t type = 0; type < counts.size(); type++) {
        if (counts[type] == 0) continue;
        const MoleculeType& molecule = model.topology.moleculeTypes[type];
        for (const Term& term : molecule.terms) kinds.insert(EnergyKind(term.kind));
        for (const PositionRestraint& restraint : molecule.positionRestraints)
            kinds.insert(restraint.isFlatBottomed ? EnergyKind::flatBottomedRestraint : EnergyKind::positionRestraint);
    }
    const InteractionSettings& settings = model.settings.interactions;
    if (kinds.contains(EnergyKind::lj14)) kinds.insert(EnergyKind::coulomb14);
    if (settings.dispersionCorrection != DispersionCorrection::none) kinds.insert(EnergyKind::dispersionCorrection);
    if (settings.coulomb == CoulombKind::pme) kinds.insert(EnergyKind::coulombReciprocal);
    return {kinds.begin(), kinds.end()};
}

} // namespace halite
