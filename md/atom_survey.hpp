// What a plan needs to know of the atoms. The rank that has read them tells the others.
#pragma once

#include "md/constraints/constraint_groups.hpp"
#include "md/virtual_sites/site_table.hpp"

namespace halite {

struct AtomSurvey {
    std::vector<AtomClass> classes; ///< those that have atoms, sorted
    double density = 0;             ///< atoms per nm^3, where there are any
    double temperature = 0;         ///< the highest that is expected
    double termSpan = 0;            ///< the greatest distance between two atoms of a listed term
    double siteSpan = 0;            ///< and between a site and an atom that it is built on
    double groupRadius = 0;
};

/// Throws InputError if there are too many classes.
AtomSurvey surveyAtoms(const System& system, const SiteTable& sites, const ConstraintGroups& groups);

AtomClass classOf(const System& system, int atom);

} // namespace halite
