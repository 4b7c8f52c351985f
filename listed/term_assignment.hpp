// Which rank computes which listed term. docs/architecture.md shows why each term is found exactly once.
#pragma once

#include "core/device/listing.hpp"
#include "core/forces/id_table.hpp"
#include "core/forces/slotted_atoms.hpp"

namespace halite {

/// A term of a molecule type, filed under its first atom.
struct TermTemplate {
    TermKind kind;
    std::array<int, mostAtomsInTerm> offsets; ///< of each atom's id from the first one's
    TermParameters parameters;                ///< prepared()
};

struct AssignedTerm {
    std::array<int, mostAtomsInTerm> slots;
    int source; ///< its TermTemplate
};

class TermAssignment {
public:
    TermAssignment(const Topology& topology, Stream& stream);

    /// Finds the terms whose atoms are all here and not all in the halo. It waits for the stream.
    void assign(const SlottedAtoms& atoms, const Box& box, const Int3& periodic);

    const Buffer<TermTemplate>& templates() const { return templates_; }
    /// By locality. A warp wants them by kind within that, and a CPU's thread by place.
    const Buffer<AssignedTerm>& terms() const { return terms_.values(); }
    Range rangeOf(Locality locality) const { return ranges_[locality]; }

private:
    Buffer<TermTemplate> templates_;
    Buffer<int> templateStarts_; ///< by kind of atom
    IdTable slots_;
    Listing<AssignedTerm> terms_;
    PerLocality<Range> ranges_{};
};

} // namespace halite
