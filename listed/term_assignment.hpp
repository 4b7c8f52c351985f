// Which rank computes which listed term. docs/architecture.md shows why each term is found exactly once.
#pragma once

#include "core/device/listing.hpp"
#include "core/forces/force_provider.hpp"
#include "core/forces/id_table.hpp"

namespace halite {

/// A term of a molecule type, filed under its first atom.
struct TermTemplate {
    TermKind kind;
    std::array<int, mostAtomsInTerm> offsets; ///< of each atom's id from the first one's
    TermParameters parameters;                ///< as prepared() returns them
};

/// A term that this rank computes, with the slots of its atoms.
struct AssignedTerm {
    std::array<int, mostAtomsInTerm> slots;
    int source; ///< its TermTemplate
};

/// A rank's list of listed terms, rebuilt at each search.
class TermAssignment {
public:
    /// `terms` has some terms for each of the topology's molecule types.
    TermAssignment(const Topology& topology, const std::vector<std::vector<Term>>& terms, Stream& stream);

    /// Finds the terms whose atoms are all on this rank and not all in the halo. With a halo, it waits for the stream.
    TermCount assign(const SlottedAtoms& atoms, const Box& box, const Int3& periodic);
    /// As ForceProvider::hasTermLongerThan().
    bool hasTermLongerThan(double distance, Stream& stream, const SlottedAtoms& atoms,
                           const StepParameters& parameters);

    /// By molecule type and then by first atom, and else in the order in which they were given.
    const Buffer<TermTemplate>& templates() const { return templates_; }
    /// The terms, sorted by locality. Within that, they are by TermKind on a GPU and by slot on a CPU.
    const Buffer<AssignedTerm>& terms() const { return terms_.values(); }
    Range rangeOf(Locality locality) const { return ranges_[locality]; }

private:
    Stream& stream_;
    Buffer<TermTemplate> templates_;
    Buffer<int> templateStarts_; ///< by moltype atom
    IdTable slots_;
    Listing<AssignedTerm> terms_;
    PerLocality<Range> ranges_{};
    Buffer<double> longTerms_;
    std::int64_t inSystem_ = 0;
};

} // namespace halite
