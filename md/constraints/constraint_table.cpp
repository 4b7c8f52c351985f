#include "md/constraints/constraint_table.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace halite {
namespace {

using Ties = std::vector<std::vector<Tie>>;

bool isInSmallStar(const Ties& ties, int atom)
{
    const int centre = ties[atom].size() == 1 ? atom + ties[atom].front().offset : atom;
    return ties[centre].size() < largestGroup &&
           std::ranges::all_of(ties[centre], [&](const Tie& tie) { return ties[centre + tie.offset].size() == 1; });
}

/// No atom within that many ties is farther away.
double farthestWithin(const Ties& ties, int atom, int hops)
{
    std::map<int, double> distances{{atom, 0}};
    std::vector<int> rim{atom};
    double farthest = 0;
    for (int hop = 0; hop < hops && !rim.empty(); hop++)
        for (const int from : std::exchange(rim, {}))
            for (const Tie& tie : ties[from])
                if (const auto [entry, isNew] = distances.emplace(from + tie.offset, distances[from] + tie.length);
                    isNew)
                    rim.push_back(entry->first), farthest = std::max(farthest, entry->second);
    return farthest;
}

} // namespace

Ties tiesOf(const MoleculeType& molecule)
{
    Ties ties(molecule.atoms.size());
    for (const auto& [atoms, length] : molecule.constraints)
        for (const int end : {0, 1}) ties[atoms[end]].push_back({atoms[1 - end] - atoms[end], length});
    for (int atom = 0; atom < int(ties.size()); atom++)
        for (Tie& tie : ties[atom])
            tie.isInTriangle = std::ranges::any_of(ties[atom + tie.offset], [&](const Tie& onward) {
                return std::ranges::count(ties[atom], tie.offset + onward.offset, &Tie::offset) > 0;
            });
    return ties;
}

TieTable::TieTable(const Model& model) : starts{0}
{
    const auto counts = model.topology.moleculeCounts();
    for (std::size_t type = 0; type < counts.size(); type++) {
        const Ties own = tiesOf(model.topology.moleculeTypes[type]);
        const bool hasOwnTriangles = std::ranges::any_of(
            own, [](const std::vector<Tie>& ofAtom) { return std::ranges::any_of(ofAtom, &Tie::isInTriangle); });
        hasTriangles = hasTriangles || (hasOwnTriangles && counts[type] > 0);
        // Each term of LINCS's series reaches one tie further.
        const int hops = 1 + model.settings.lincsOrder * (hasOwnTriangles ? 2 : 1);
        for (int atom = 0; atom < int(own.size()); atom++) {
            const bool isIn = counts[type] > 0 && !own[atom].empty() &&
                              (!isInSmallStar(own, atom) || !model.settings.frozenAxes.empty());
            constexpr double slack = 0.2; // nm, for a start that does not meet the constraints yet
            if (isIn) {
                ties.insert(ties.end(), own[atom].begin(), own[atom].end());
                guests.distance = std::max(guests.distance, farthestWithin(own, atom, hops) + slack);
            }
            starts.push_back(int(ties.size()));
            guests.isFound.push_back(isIn);
        }
    }
    guests.isLent = guests.isFound;
}

} // namespace halite
