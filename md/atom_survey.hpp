// What a RunPlan needs to know of the atoms. The rank that has read them sends it to the others.
#pragma once

#include "md/constraints/constraint_groups.hpp"
#include "md/virtual_sites/site_table.hpp"
#include "physics/ewald_error.hpp"

namespace halite {

struct AtomSurvey {
    std::vector<AtomClass> classes; ///< those that have atoms, sorted
    double density = 0;             ///< atoms per nm^3, where there are any
    double temperature = 0;         ///< the highest that is expected, K
    double termSpan = 0;            ///< the greatest distance between two atoms of a listed term, nm
    double siteSpan = 0;            ///< the greatest distance from a virtual site to a constructing atom, nm
    double groupRadius = 0;         ///< ConstraintGroups::radius(), nm
    ChargeSurvey charges;           ///< only if an Ewald split is to be chosen
};

/// Throws InputError if there are too many classes.
AtomSurvey surveyAtoms(const System& system, const SiteTable& sites, const ConstraintGroups& groups, bool withCharges);

AtomClass classOf(const System& system, int atom);

} // namespace halite
