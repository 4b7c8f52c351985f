// The massless sites of rigid water. A site follows its three atoms in their group, so it needs no messages.
#pragma once

#include "core/energies.hpp"
#include "md/constraint_groups.hpp"

namespace halite {

class VirtualSites {
public:
    /// For work in streams of `stream`'s device.
    VirtualSites(const ConstraintGroups& groups, Stream& stream);

    void place(Stream& stream, const Buffer<AtomIdentity>& identities, Buffer<Vec3>& positions) const;

    /// Hands each site's force on to its atoms. The virial has counted it at the site, and is put right in `sums`.
    void spreadForces(Stream& stream, const Buffer<AtomIdentity>& identities, const Buffer<Vec3>& positions,
                      Buffer<Vec3>& forces, Buffer<ForceSums>* sums) const;

private:
    Buffer<SiteRule> rules_; ///< by kind of atom; empty if there are no sites
};

} // namespace halite
