// Restraints that tie an atom to a place in the box.
#pragma once

#include "core/forces/energies.hpp"
#include "core/forces/slotted_atoms.hpp"

namespace halite {

class PositionRestraints {
public:
    PositionRestraints(const Topology& topology, Stream& stream);

    /// Adds to the home atoms' forces and, unless it is null, to `sums`.
    void addForces(Stream& stream, const Box& box, SlottedAtoms& atoms, Buffer<ForceSums>* sums) const;

private:
    Buffer<PositionRestraint> restraints_;
    Buffer<int> starts_; ///< by kind of atom
    Buffer<int> anchoredIds_;
    Buffer<RestraintAnchor> anchors_;
};

} // namespace halite
