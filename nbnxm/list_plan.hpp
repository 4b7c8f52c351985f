// How often the pair list is searched and pruned, and with what radii.
#pragma once

#include "nbnxm/missed_pairs.hpp"

#include <optional>
#include <string>

namespace halite {

struct ListPlan {
    int searchInterval = 1;
    double outerRadius = 0;
    int pruneInterval = 0; ///< steps between two prunings of one row; 0 is no rolling pruning
    double innerRadius = 0;
    std::string reason;
    double flight = 0; ///< MissedPairs::flight() over the list's life, nm; 0 if it is not known
};

struct ListConditions {
    AtomConditions atoms;     ///< the worst that are expected
    double gridDensity = 0;   ///< that the clusters are laid out for, atoms per nm^3
    double longestRadius = 0; ///< that the box allows
    double atomsPerRank = 0;
    bool onGpu = false;
    std::optional<int> searchInterval; ///< the user's choice
};

/// The cheapest plan that keeps the errors from missed pairs within the input's tolerances.
ListPlan planPairList(const Model& model, const ListConditions& conditions);

/// For a run that has outgrown the conditions of its `first` plan: that plan if it still serves, and else the cheapest
/// that searches at least as often. The user's interval gives way only where no radius would do.
ListPlan replanPairList(const Model& model, const ListConditions& conditions, const ListPlan& first);

/// Such as "1.200 nm every 80 steps, pruned to 1.010 nm every 6".
std::string describeList(const ListPlan& plan);

/// For a single evaluation, in which nothing moves.
ListPlan planWithoutMotion(const Model& model);

} // namespace halite
