// Atoms that move and migrate together. Each group is updated by one thread, with no messages.
#pragma once

#include "core/model/system.hpp"
#include "domdec/home_atoms.hpp"
#include "md/constraints/constraint_table.hpp"
#include "physics/constraints.hpp"

namespace halite {

/// How to move a group: a lone atom, a rigid water, or a star with a constraint from its first atom to each other one.
/// A virtual site does not count, whether it follows the atoms of a water or is a group of its own.
struct GroupRule {
    int size = 0;
    bool isRigidWater = false;
    std::array<float, largestGroup> invMass{}, length{};
    WaterShape<float> water{};
};

/// 1 along each axis that an atom may move along, and 0 where it is frozen.
struct FreeAxes {
    std::span<const Vec3> byClass; ///< empty if nothing is frozen

    HALITE_INLINE Vec3 operator()(AtomIdentity atom) const
    {
        return byClass.empty() ? Vec3{1, 1, 1} : byClass[atom.atomClass];
    }
};

/// Whether any molecule has constraints other than those of a rigid water.
bool hasLincs(const Topology& topology);

class ConstraintGroups {
public:
    /// Every atom on its own, but for the waters that carry sites.
    static ConstraintGroups none(const Model& model);
    /// An atom of the network is a group of its own. Throws InputError for constraints that cannot be met.
    static ConstraintGroups of(const Model& model, const ConstraintTable& network);

    // By kind of atom. Only the first atom of a group has a rule.
    const std::vector<GroupMember>& members() const { return members_; }
    const std::vector<GroupRule>& rules() const { return rules_; }

    using Group = std::vector<int>;
    const std::vector<Group>& groupsOf(int moleculeType) const { return groups_[moleculeType]; }
    int firstMoltypeAtomOf(int moleculeType) const { return firstMoltypeAtom_[moleculeType]; }

    /// The farthest that any atom is, or will be, from the first of its group.
    double radius(const Topology& topology, const Box& box, std::span<const Vec3> positions) const;

private:
    void add(const MoleculeType& molecule, const std::string& origin, const ConstraintTable& network = {});

    std::vector<GroupMember> members_;
    std::vector<GroupRule> rules_;
    std::vector<std::vector<Group>> groups_; ///< by molecule type
    std::vector<int> firstMoltypeAtom_;      ///< likewise
};

} // namespace halite
