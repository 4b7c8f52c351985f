#include "md/constraint_groups.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace halite {
namespace {

constexpr int waterShapeNumber = largestGroup + 1;
static_assert(waterShapeNumber < groupShapeCount);

/// Finds the groups of one molecule type.
class GroupFinder {
public:
    GroupFinder(const MoleculeType& molecule, const std::string& origin)
        : molecule_(molecule), origin_(origin), ties_(molecule.atoms.size()), isTaken_(molecule.atoms.size())
    {
        for (const Constraint& c : molecule.constraints)
            ties_[c.atoms[0]].push_back({c.atoms[1], c.length}), ties_[c.atoms[1]].push_back({c.atoms[0], c.length});
        for (const Settle& settle : molecule.settles) addWater(settle);
        for (const VirtualSite& site : molecule.sites) isTaken_[site.site] = true;
        for (int atom = 0; atom < int(molecule.atoms.size()); atom++)
            if (!isTaken_[atom] && !isLeaf(atom)) addStar(atom);
    }

    std::vector<std::vector<int>> groups;
    std::vector<GroupRule> rules;

private:
    struct Tie {
        int atom;
        float length;
    };

    /// Of two atoms that are tied to each other alone, the heavier leads.
    bool isLeaf(int atom) const
    {
        if (ties_[atom].size() != 1) return false;
        const int other = ties_[atom].front().atom;
        return ties_[other].size() > 1 ||
               std::pair(molecule_.atoms[other].mass, atom) > std::pair(molecule_.atoms[atom].mass, other);
    }

    [[noreturn]] void refuse(int atom, std::string_view what) const
    {
        throw InputError(origin_, "atom {} ({}) of {} {}", atom + 1, molecule_.atoms[atom].name, molecule_.name, what);
    }

    void addWater(const Settle& settle)
    {
        const auto [oxygen, first, second] = settle.atoms;
        for (const int atom : settle.atoms)
            if (isTaken_[atom] || !ties_[atom].empty())
                refuse(atom, "is in a SETTLE and in another constraint; remove one");
        if (molecule_.atoms[first].mass != molecule_.atoms[second].mass)
            refuse(second, "differs in mass from the other hydrogen of its SETTLE; make them equal");
        add({oxygen, first, second},
            {.isRigidWater = true,
             .length = {0, settle.lengthOH, settle.lengthOH},
             .water = waterShape<float>(settle.lengthOH, settle.lengthHH, molecule_.atoms[oxygen].mass,
                                        molecule_.atoms[first].mass)});
    }

    void addStar(int centre)
    {
        if (ties_[centre].size() >= largestGroup)
            refuse(centre, "has more than four constraints, which Halite does not support");
        std::vector<int> group{centre};
        GroupRule rule;
        for (const Tie& tie : ties_[centre]) {
            if (!isLeaf(tie.atom))
                refuse(centre,
                       "is in a chain or ring of constraints, as from constraints = all-bonds or h-angles, which "
                       "Halite does not support; use constraints = h-bonds");
            rule.length[group.size()] = tie.length;
            group.push_back(tie.atom);
        }
        add(group, rule);
    }

    void add(const std::vector<int>& group, GroupRule rule)
    {
        rule.size = int(group.size());
        for (int k = 0; k < rule.size; k++) {
            if (molecule_.atoms[group[k]].mass <= 0) refuse(group[k], "has no mass; give it one");
            rule.invMass[k] = 1 / molecule_.atoms[group[k]].mass;
            isTaken_[group[k]] = true;
        }
        groups.push_back(group);
        rules.push_back(rule);
    }

    const MoleculeType& molecule_;
    const std::string& origin_;
    std::vector<std::vector<Tie>> ties_;
    std::vector<bool> isTaken_;
};

/// The same molecule with only those constraints that its sites need, and with masses that cannot be refused.
MoleculeType loosened(const MoleculeType& molecule)
{
    MoleculeType loose{.name = molecule.name, .atoms = molecule.atoms, .sites = molecule.sites};
    for (Atom& atom : loose.atoms) atom.mass = 1;
    if (!molecule.sites.empty()) loose.settles = molecule.settles;
    return loose;
}

CouplingClass classOf(const System& system, int atom)
{
    return {system.temperatureGroup.empty() ? 0 : system.temperatureGroup[atom],
            system.comGroup.empty() ? 0 : system.comGroup[atom]};
}

} // namespace

std::vector<CouplingClass> couplingClassesOf(const System& system)
{
    std::set<CouplingClass> classes;
    for (int atom = 0; atom < int(system.positions.size()); atom++) classes.insert(classOf(system, atom));
    return {classes.begin(), classes.end()};
}

ConstraintGroups ConstraintGroups::none(const Model& model)
{
    ConstraintGroups result;
    for (const MoleculeType& molecule : model.topology.moleculeTypes) result.add(loosened(molecule), model.origin);
    return result;
}

ConstraintGroups ConstraintGroups::of(const Model& model)
{
    ConstraintGroups result;
    const auto counts = model.topology.moleculeCounts();
    for (std::size_t type = 0; type < counts.size(); type++) {
        const MoleculeType& molecule = model.topology.moleculeTypes[type];
        result.add(counts[type] > 0 ? molecule : loosened(molecule), model.origin);
    }
    return result;
}

void ConstraintGroups::add(const MoleculeType& molecule, const std::string& origin)
{
    GroupFinder found(molecule, origin);
    const std::size_t first = members_.size();
    members_.resize(first + molecule.atoms.size()), rules_.resize(members_.size()), sites_.resize(members_.size());
    std::vector<int> groupOf(molecule.atoms.size());
    for (int g = 0; g < int(found.groups.size()); g++) {
        const GroupRule& rule = rules_[first + found.groups[g].front()] = found.rules[g];
        for (int place = 0; const int atom : found.groups[g]) {
            members_[first + atom] = {std::uint8_t(place++),
                                      std::uint8_t(rule.isRigidWater ? waterShapeNumber : rule.size)};
            groupOf[atom] = g;
        }
    }
    for (const VirtualSite& site : molecule.sites) {
        Group& group = found.groups[groupOf[site.atoms[0]]];
        const int place = int(group.size());
        if (place > std::numeric_limits<std::uint8_t>::max())
            throw InputError(origin, "a water of {} has over 250 virtual sites", molecule.name);
        group.push_back(site.site);
        members_[first + site.site] = {std::uint8_t(place), waterShapeNumber};
        SiteRule& rule = sites_[first + site.site] = {.isSite = true, .weights = site.weights};
        for (int k = 0; k < 3; k++) rule.offsets[k] = members_[first + site.atoms[k]].place - place;
    }
    groups_.push_back(std::move(found.groups));
    firstKind_.push_back(int(first));
}

double ConstraintGroups::radius(const System& system) const
{
    float longest = 0;
    for (const GroupRule& rule : rules_) longest = std::max(longest, std::ranges::max(rule.length));
    const BoxF box = system.box.as<float>();
    system.model.topology.forEachMolecule([&](int type, int first) {
        for (const Group& group : groups_[type])
            for (std::size_t k = 1; k < group.size(); k++)
                longest = std::max(longest, norm(box.nearestImage(system.positions[first + group[k]] -
                                                                  system.positions[first + group[0]])));
    });
    // Constraints are met only so well, and a barostat stretches them until the next step.
    return 1.05 * longest + 1e-3;
}

std::vector<AtomRecord> ConstraintGroups::share(const System& system, const std::vector<CouplingClass>& classes,
                                                const Communicator& ranks) const
{
    const Range atoms = Range{0, int(system.positions.size())}.piece(ranks.rank(), ranks.size());
    std::vector<AtomRecord> records;
    records.reserve(atoms.size());
    system.model.topology.forEachMolecule([&](int type, int first) {
        if (first < atoms.begin || first >= atoms.end) return;
        for (const Group& group : groups_[type]) {
            const Vec3d lead = system.positions[first + group.front()].as<double>();
            for (const int atom : group) {
                const int id = first + atom;
                const Vec3d whole = lead + system.box.nearestImage(system.positions[id].as<double>() - lead);
                const auto couplingClass =
                    unsigned(std::ranges::lower_bound(classes, classOf(system, id)) - classes.begin());
                records.push_back(
                    {whole.as<float>(), system.velocities[id], {id, unsigned(firstKind_[type] + atom), couplingClass}});
            }
        }
    });
    return records;
}

} // namespace halite
