// What is known of the virtual sites before step 0.
#pragma once

#include "core/model/system.hpp"
#include "domdec/constraint_halo.hpp"

namespace halite {

/// One of a site's constructing atoms, and the site's parameter of the same number.
struct SitePart {
    int atom = 0; ///< in a SiteTable, this atom's id minus the site's
    float parameter = 0;
};

/// How one virtual site is constructed.
struct SiteRule {
    SiteKind kind = SiteKind::linear;
    int level = 0; ///< one more than that of any site that it is built on
    Range parts;   ///< empty for an atom that is no site
};

/// Whether a site is built on one rigid water alone, with which it then travels.
bool ridesOnWater(const MoleculeType& molecule, const VirtualSite& site);

/// The construction rules of all virtual sites in the topology.
class SiteTable {
public:
    SiteTable() = default;
    /// Throws InputError for a site that has a mass, is defined twice or depends on itself.
    explicit SiteTable(const Model& model);

    /// The system's positions, with each virtual site constructed from its atoms.
    std::vector<Vec3> placedPositions(const System& system) const;

    std::vector<SiteRule> rules; ///< by moltype atom
    std::vector<SitePart> parts;
    int levels = 0;           ///< how many rounds of construction the sites need
    ConstraintHaloNeeds halo; ///< the RunPlan sets its distance

private:
    void add(const MoleculeType& molecule, const std::string& origin);

    std::vector<std::vector<int>> sitesByLevel_; ///< for each molecule type, into its sites
};

} // namespace halite
