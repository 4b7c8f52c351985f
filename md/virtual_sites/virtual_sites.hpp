// The virtual sites of a rank's home atoms. All must be called by all ranks together.
#pragma once

#include "core/forces/device_sums.hpp"
#include "md/virtual_sites/site_table.hpp"

namespace halite {

/// A site, and its parts in the list of them.
struct HomeSite {
    int atom;
    SiteRule rule;
};

class VirtualSites {
public:
    VirtualSites(const SiteTable& table, HomeAtoms& home, const StepParameters& parameters, double groupRadius);

    /// After each repartition.
    void plan();
    /// Each site stays in the periodic image that it was in.
    void place();
    /// Hands each site's force on to its atoms. The virial has counted it at the site, and is put right in `virial`.
    void spreadForces(Buffer<Vec3>& forces, SumTarget<Tensor> virial);

private:
    HomeAtoms& home_;
    const StepParameters& parameters_;
    int levels_;
    ConstraintHalo halo_;
    Buffer<SiteRule> rules_; ///< by kind of atom
    Buffer<SitePart> partsOfKinds_;
    Listing<SitePart> parts_; ///< with the indices of home atoms and guests
    Listing<HomeSite> sites_;
    Buffer<Vec3> shares_; ///< of the force, for each part
};

} // namespace halite
