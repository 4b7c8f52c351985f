// A fixed set of atoms, given by their ids, and where this rank has them. GROMACS calls this LocalAtomSet.
#pragma once

#include "core/device/listing.hpp"
#include "core/forces/atoms.hpp"

namespace halite {

/// An atom of a selection that is on this rank.
struct alignas(8) SelectedAtom {
    int index;  ///< among the atoms that update() was given
    int member; ///< its place among the selection's ids
};

/// Finds the atoms of a fixed set among a rank's atoms, anew at each search.
class AtomSelection {
public:
    /// The ids may be in any order, and must differ.
    AtomSelection(Stream& stream, const std::vector<int>& ids);

    /// At each search: finds the members among the first `count` atoms. Waits for the stream.
    void update(const Buffer<AtomIdentity>& identities, int count);
    /// The members on this rank, in the order of their indices.
    const Buffer<SelectedAtom>& atoms() const { return found_.values(); }

private:
    Buffer<int> sortedIds_, members_;
    Listing<SelectedAtom> found_;
};

} // namespace halite
