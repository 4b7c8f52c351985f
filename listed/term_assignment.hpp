// Which rank computes which listed term. docs/architecture.md shows why each term is found exactly once.
#pragma once

#include "core/atoms.hpp"
#include "core/sort_scan.hpp"

namespace halite {

/// A term of a molecule type, filed under its first atom.
struct TermTemplate {
    TermKind kind;
    std::array<int, mostAtomsInTerm> offsets; ///< of each atom's id from the first one's
    TermParameters parameters;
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
    /// By locality, and then by kind.
    const Buffer<AssignedTerm>& terms() const { return terms_; }
    Range rangeOf(Locality locality) const { return ranges_[locality]; }

private:
    void fillSlotTable(const SlottedAtoms& atoms);

    Stream* stream_;
    Buffer<TermTemplate> templates_;
    Buffer<int> templateStarts_;     ///< by kind of atom
    Buffer<std::uint8_t> isInATerm_; ///< likewise
    Buffer<int> slotTable_, keyStarts_;
    Buffer<AssignedTerm> found_, terms_;
    PerLocality<Range> ranges_{};
    Sorter sorter_;
    Scanner scanner_;
};

} // namespace halite
