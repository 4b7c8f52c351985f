// How often the pair list is searched and pruned, and with what radii.
#pragma once

#include "nbnxm/missed_pairs.hpp"
#include "nbnxm/pair_list.hpp"

#include <optional>
#include <string>

namespace halite {

/// The parameters of the dual pair list: nstlist and rlist of the outer list, and those of the pruned inner one.
struct ListPlan {
    int searchInterval = 1;
    ListRadii outer;
    int pruneInterval = 0; ///< steps between two prunings of one row; 0 is no rolling pruning
    ListRadii inner;
    std::string reason; ///< why this plan was chosen, for the log
    /// The standard deviation, along one axis, of the lightest free body's displacement over the list's life, in nm.
    double flight = 0; ///< 0 if it is not known
};

/// The properties of the system and the hardware that a ListPlan is made for.
struct ListConditions {
    AtomConditions atoms;     ///< the worst that are expected
    double gridDensity = 0;   ///< atoms per nm^3 that the clusters are laid out for
    double longestRadius = 0; ///< the longest that the box allows, nm
    double atomsPerRank = 0;
    bool onGpu = false;
    std::optional<int> searchInterval; ///< the user's choice
    Split split;
};

/// The cheapest plan that keeps the errors from missed pairs within the input's tolerances.
ListPlan planPairList(const Model& model, const ListConditions& conditions);

/// The plan for a run that has outgrown the conditions of its `first` plan: that plan if it still meets the tolerances,
/// and else the cheapest that searches at least as often. The user's interval gives way only where no radius would do.
ListPlan replanPairList(const Model& model, const ListConditions& conditions, const ListPlan& first);

/// The plan in words, such as "1.200 nm every 80 steps, pruned to 1.010 nm every 6".
std::string describeList(const ListPlan& plan);

/// The plan's Coulomb radii in words, such as "0.850 nm, pruned to 0.620 nm"; empty if they are the same as the others.
std::string describeCoulombRadii(const ListPlan& plan);

/// The plan for a single evaluation, in which nothing moves.
ListPlan planWithoutMotion(const Model& model, const Split& split);

} // namespace halite
