#include "md/energy_names.hpp"

#include <algorithm>
#include <set>

namespace halite {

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
    if (settings.hasLjMesh()) kinds.insert(EnergyKind::ljReciprocal);
    std::vector<EnergyKind> ordered(kinds.begin(), kinds.end());
    std::ranges::stable_partition(ordered, [](EnergyKind kind) { // mdrun lists these last
        return kind != EnergyKind(TermKind::distanceRestraint) && kind != EnergyKind(TermKind::dihedralRestraint);
    });
    return ordered;
}

std::vector<std::pair<std::string, double>> namedGroupEnergies(const Model& model,
                                                               std::span<const GroupPairEnergies> pairs)
{
    const std::vector<std::string>& names = model.settings.energyGroups;
    const bool has14 = !names.empty() && std::ranges::count(energyKindsOf(model), EnergyKind::lj14) > 0;
    std::vector<std::pair<std::string, double>> named;
    for (std::size_t first = 0, pair = 0; first < names.size(); first++)
        for (std::size_t second = first; second < names.size(); second++, pair++) {
            const GroupPairEnergies own = pair < pairs.size() ? pairs[pair] : GroupPairEnergies{};
            const std::string between = names[first] + "-" + names[second];
            named.emplace_back("Coul-SR:" + between, own.coulomb), named.emplace_back("LJ-SR:" + between, own.lj);
            if (has14)
                named.emplace_back("Coul-14:" + between, own.coulomb14),
                    named.emplace_back("LJ-14:" + between, own.lj14);
        }
    return named;
}

} // namespace halite
