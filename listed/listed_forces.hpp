// The forces of bonds, angles, dihedrals, 1-4 pairs and restraints.
#pragma once

#include "core/forces/energies.hpp"
#include "core/forces/group_energies.hpp"
#include "listed/position_restraints.hpp"
#include "listed/term_assignment.hpp"

namespace halite {

class ListedForces {
public:
    /// Terms are assigned in `searchStream`.
    ListedForces(const Topology& topology, Stream& searchStream);

    /// After each search. Returns how many terms this rank has; over all ranks that must come to totalTerms().
    int assign(const SlottedAtoms& atoms, const Box& box, const Int3& periodic);
    std::int64_t totalTerms() const { return totalTerms_; }

    /// Adds to the slots' forces and, unless it is null, to `sums`.
    void addForces(Stream& stream, Locality locality, const Box& box, SlottedAtoms& atoms,
                   Buffer<ForceSums>* sums) const;
    /// Adds the energies of the 1-4 pairs.
    void addGroupEnergies(Stream& stream, Locality locality, const Box& box, const SlottedAtoms& atoms,
                          GroupEnergies& energies) const;

    struct Evaluator;

private:
    Evaluator evaluator(Launch& launch, Locality locality, const Box& box, const SlottedAtoms& atoms) const;

    TermAssignment assignment_;
    PositionRestraints restraints_;
    float coulomb14Scale_;
    int mapSide_;
    Buffer<Float4> mapPoints_;
    std::int64_t totalTerms_ = 0;
};

} // namespace halite
