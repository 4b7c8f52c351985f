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

/// A virtual site lies after the atoms of its group, which do not count it in their rule.
struct SiteRule {
    bool isSite = false;
    std::array<int, 3> offsets{}; ///< from its place in the group to those of its atoms
    Vec3 weights{};
};

/// What coupling needs to know of an atom.
struct CouplingClass {
    int temperatureGroup = 0, comGroup = 0;

    auto operator<=>(const CouplingClass&) const = default;
};

/// Those that have atoms, sorted.
std::vector<CouplingClass> couplingClassesOf(const System& system);

class ConstraintGroups {
public:
    /// Every atom on its own, but for the waters that carry sites.
    static ConstraintGroups none(const Model& model);
    /// Throws for constraints that form no such groups.
    static ConstraintGroups of(const Model& model);

    // By kind of atom. Only the first atom of a group has a rule.
    const std::vector<GroupMember>& members() const { return members_; }
    const std::vector<GroupRule>& rules() const { return rules_; }
    const std::vector<SiteRule>& sites() const { return sites_; }

    /// The farthest that any atom is, or will be, from the first of its group.
    double radius(const System& system) const;

    /// This rank's share of the molecules, by their order in the input, with each group in one piece.
    std::vector<AtomRecord> share(const System& system, const std::vector<CouplingClass>& classes,
                                  const Communicator& ranks) const;

private:
    using Group = std::vector<int>;

    void add(const MoleculeType& molecule, const std::string& origin);

    std::vector<GroupMember> members_;
    std::vector<GroupRule> rules_;
    std::vector<SiteRule> sites_;
    std::vector<std::vector<Group>> groups_; ///< by molecule type
    std::vector<int> firstKind_;             ///< likewise
};

} // namespace halite
