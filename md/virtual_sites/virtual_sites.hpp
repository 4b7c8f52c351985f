// The virtual sites among a rank's home atoms.
#pragma once

#include "core/forces/device_sums.hpp"
#include "md/virtual_sites/site_table.hpp"

namespace halite {

/// A site's index among the home atoms, and its rule, whose range refers to this rank's list of parts.
struct HomeSite {
    int atom;
    SiteRule rule;
};

/// Constructs virtual sites and spreads their forces. All calls are collective.
class VirtualSites {
public:
    VirtualSites(const SiteTable& table, HomeAtoms& home, const StepParameters& parameters, double groupRadius);

    /// Finds this rank's sites and their constructing atoms. Call it after each repartition.
    void plan();
    /// Constructs the sites' positions. Each site stays in the periodic image that it was in.
    void place();
    /// Moves each site's force to its constructing atoms. The virial has counted that force at the site, so a
    /// correction is added to `virial`.
    void spreadForces(Buffer<Vec3>& forces, SumTarget<Tensor> virial);

private:
    HomeAtoms& home_;
    const StepParameters& parameters_;
    int levels_;
    ConstraintHalo halo_;
    Buffer<SiteRule> rules_; ///< by moltype atom
    Buffer<SitePart> tableParts_;
    Listing<SitePart> parts_; ///< with the indices of home and halo atoms
    Listing<HomeSite> sites_;
    Buffer<Vec3> shares_; ///< each constructing atom's share of its site's force
};

} // namespace halite
