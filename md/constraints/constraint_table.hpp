// The constraints that form chains and rings, which no one thread can solve and which may cross domains.
#pragma once

#include "core/model/system.hpp"
#include "domdec/constraint_halo.hpp"

namespace halite {

/// A constraint as one of its two atoms sees it.
struct AtomConstraint {
    int offset = 0; ///< to the other atom's id
    float length = 0;
    bool isInTriangle = false;
};

/// For each atom of a molecule.
std::vector<std::vector<AtomConstraint>> constraintsByAtom(const MoleculeType& molecule);

/// A heavy atom and four hydrogens.
inline constexpr int largestGroup = 5;

/// The constraints of every kind of atom that is in a network. Stars of up to largestGroup atoms are left to their
/// groups, unless some atoms are frozen.
struct ConstraintTable {
    ConstraintTable() = default;
    explicit ConstraintTable(const Model& model);

    bool isNetworked(int kind) const { return !starts.empty() && starts[kind + 1] > starts[kind]; }

    std::vector<int> starts; ///< by kind
    std::vector<AtomConstraint> constraints;
    bool hasTriangles = false;
    ConstraintHaloNeeds halo;
};

} // namespace halite
