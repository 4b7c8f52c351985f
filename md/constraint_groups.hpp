// Atoms that constraints tie together. Each group is updated by one thread, with no messages.
#pragma once

#include "core/system.hpp"
#include "domdec/home_atoms.hpp"
#include "physics/constraints.hpp"

namespace halite {

/// A heavy atom and four hydrogens.
inline constexpr int largestGroup = 5;

/// How to move a group: a lone atom, a rigid water, or a star with a constraint from its first atom to each other one.
struct GroupRule {
    int size = 1;
    bool isRigidWater = false;
    std::array<float, largestGroup> invMass{}, length{};
    WaterShape<float> water{};
};

class ConstraintGroups {
public:
    /// Every atom on its own.
    static ConstraintGroups none(const Topology& topology);
    /// Throws for constraints that form no such groups.
    static ConstraintGroups of(const Model& model);

    // By kind of atom. Only the first atom of a group has a rule.
    const std::vector<GroupMember>& members() const { return members_; }
    const std::vector<GroupRule>& rules() const { return rules_; }

    /// The farthest that any atom is, or will be, from the first of its group.
    double radius(const System& system) const;

    /// This rank's share of the molecules, by their order in the input, with each group in one piece.
    std::vector<AtomRecord> share(const System& system, const Communicator& ranks) const;

private:
    using Group = std::vector<int>;

    void add(const MoleculeType& molecule, const std::vector<Group>& groups, const std::vector<GroupRule>& rules);

    std::vector<GroupMember> members_;
    std::vector<GroupRule> rules_;
    std::vector<std::vector<Group>> groups_; ///< by molecule type
    std::vector<int> firstKind_;             ///< likewise
};

} // namespace halite
