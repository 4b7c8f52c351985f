// What is known of the virtual sites before step 0.
#pragma once

#include "core/model/system.hpp"
#include "domdec/constraint_halo.hpp"

namespace halite {

/// One of the atoms that a site is built on, and the site's parameter of the same number.
struct SitePart {
    int atom = 0; ///< in a SiteTable, from the site's id to its own
    float parameter = 0;
};

struct SiteRule {
    SiteKind kind = SiteKind::linear;
    int level = 0; ///< one more than that of any site that it is built on
    Range parts;   ///< empty for an atom that is no site
};

/// Whether a site is built on one rigid water alone, with which it then travels.
bool ridesOnWater(const MoleculeType& molecule, const VirtualSite& site);

class SiteTable {
public:
    SiteTable() = default;
    /// Throws InputError for sites that have no place.
    explicit SiteTable(const Model& model);

    /// The system's, but with each site where its atoms put it.
    std::vector<Vec3> placedPositions(const System& system) const;

    std::vector<SiteRule> rules; ///< by kind of atom
    std::vector<SitePart> parts;
    int levels = 0;
    ConstraintHaloNeeds halo; ///< their distance is left to the plan

private:
    void add(const MoleculeType& molecule, const std::string& origin);

    std::vector<std::vector<int>> sitesByLevel_; ///< for each molecule type, into its sites
};

} // namespace halite
