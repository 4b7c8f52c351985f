// How often the pair list is searched and pruned, and with what radii.
#pragma once

#include "core/system.hpp"

#include <optional>
#include <string>

namespace halite {

struct ListPlan {
    int searchInterval = 1;
    double outerRadius = 0;
    int pruneInterval = 0; ///< steps between two prunings of one row; 0 is no rolling pruning
    double innerRadius = 0;
    std::string reason;
};

struct ListConditions {
    double density = 0;       ///< from occupiedDensity()
    double temperature = 0;   ///< the highest that is expected
    double longestRadius = 0; ///< that the box allows
    double atomsPerRank = 0;
    bool onGpu = false;
    std::optional<int> searchInterval; ///< the user's choice
};

/// The cheapest plan that keeps the errors from missed pairs within the input's tolerances.
ListPlan planPairList(const Model& model, const ListConditions& conditions);

/// For a single evaluation, in which nothing moves.
ListPlan planWithoutMotion(const Model& model);

} // namespace halite
