// The virtual sites of a rank's home atoms. All must be called by all ranks together.
#pragma once

#include "core/forces/energies.hpp"
#include "md/virtual_sites/site_table.hpp"

namespace halite {

/// A site, and its parts in the list of them.
struct HomeSite {
    int atom;
    SiteRule rule;
};

class VirtualSites {
public:
    VirtualSites(const SiteTable& table, HomeAtoms& home, double groupRadius);

    /// After each repartition.
    void plan(const Box& box);
    /// Each site stays in the periodic image that it was in.
    void place(const Box& box);
    /// Hands each site's force on to its atoms. The virial has counted it at the site, and is put right in `sums`.
    void spreadForces(const Box& box, Buffer<Vec3>& forces, Buffer<ForceSums>* sums);

private:
    HomeAtoms& home_;
    int levels_;
    Guests guests_;
    Buffer<SiteRule> rules_; ///< by kind of atom
    Buffer<SitePart> partsOfKinds_;
    Listing<SitePart> parts_; ///< with the indices of home atoms and guests
    Listing<HomeSite> sites_;
    Buffer<Vec3> shares_; ///< of the force, for each part
};

} // namespace halite
