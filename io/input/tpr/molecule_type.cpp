#include "io/input/tpr/molecule_type.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace halite::tpr {
namespace {

/// The particle types by number. Those without a name are ordinary atoms, but for the last, a virtual site.
constexpr std::array<std::string_view, 5> specialParticles{"", "", "particle type S (shell)", "particle type B (bond)",
                                                           ""};
constexpr int siteParticle = 4;

Atom readAtom(Cursor& in, const ForceField& field, std::size_t residueCount, Lacking& lacking)
{
    Atom atom;
    atom.mass = float(in.real());
    atom.charge = float(in.real());
    in.skip({.reals = 2}); // the same in state B
    atom.ljType = in.checkedIndex(in.integer16(), field.ljTypeCount, "atom type");
    in.integer16(); // the same in state B
    const int particle = in.index(specialParticles.size(), "particle type");
    const std::string_view special = specialParticles[particle];
    if (!special.empty()) lacking.inForces(special);
    if (atom.mass < 0 || (atom.mass == 0 && special.empty() && particle != siteParticle))
        in.damaged("an atom has a mass of {}", atom.mass);
    atom.residue = in.index(residueCount, "residue");
    in.skip({.integers = 1}); // the atomic number
    return atom;
}

void readAtoms(Cursor& in, const Symbols& symbols, const ForceField& field, MoleculeType& type, Lacking& lacking)
{
    type.atoms.resize(in.count({.integers = 7, .reals = 4}));
    type.residues.resize(in.count({.integers = 2, .flags = 1}));
    if (type.atoms.empty()) in.damaged("a molecule has no atoms");
    for (Atom& atom : type.atoms) atom = readAtom(in, field, type.residues.size(), lacking);
    for (Atom& atom : type.atoms) atom.name = symbols.read(in);
    in.skip({.integers = 2}, std::ssize(type.atoms)); // the names of their types, in both states
    for (Residue& residue : type.residues) {
        residue.name = symbols.read(in);
        residue.number = in.integer();
        in.skip({.flags = 1}); // the insertion code
    }
}

void addConstraint(const Cursor& in, const Constraint& constraint, MoleculeType& type, Lacking& lacking)
{
    if (constraint.length < 0 || constraint.atoms[0] == constraint.atoms[1]) in.damaged("a constraint cannot be met");
    if (constraint.length == 0)
        lacking.inDynamics("[ constraints ] of length 0 (flexible)");
    else
        type.constraints.push_back(constraint);
}

void addSettle(const Cursor& in, const Settle& settle, MoleculeType& type)
{
    const auto [oxygen, first, second] = settle.atoms;
    if (oxygen == first || oxygen == second || first == second || settle.lengthHH <= 0 ||
        settle.lengthHH >= 2 * settle.lengthOH)
        in.damaged("a rigid water is no triangle");
    type.settles.push_back(settle);
}

/// The atoms of one site follow each other. The first one's weight is what the others leave.
void addWeightedAtom(int site, int atom, float weight, MoleculeType& type)
{
    if (type.sites.empty() || type.sites.back().site != site) {
        type.sites.push_back({SiteKind::linear, site, {atom}});
        return;
    }
    type.sites.back().atoms.push_back(atom);
    type.sites.back().parameters.push_back(weight);
}

/// Pairs that share a label are restrained by a mean of their distances.
void checkRestraintLabels(MoleculeType& type, Lacking& lacking)
{
    std::set<float> labels;
    for (Term& term : type.terms)
        if (term.kind == TermKind::distanceRestraint && !labels.insert(std::exchange(term.parameters[4], 0)).second)
            lacking.inForces("[ distance_restraints ] with several pairs under one label");
}

/// The interactions of one function. Each is the index of its parameters, and then its atoms.
void readInteractions(Cursor& in, const ForceField& field, int number, MoleculeType& type, Lacking& lacking)
{
    const Function& function = field.functions[number];
    const int length = in.count({.integers = 1}), stride = 1 + function.atomCount;
    if (length % stride != 0) in.damaged("a list of interactions ends in the middle of one");
    if (function.role == Role::lacking || function.role == Role::connection) {
        if (function.role == Role::lacking && length > 0) lacking.inForces(function.name);
        in.skip({.integers = 1}, length);
        return;
    }
    for (int i = 0; i < length / stride; ++i) {
        const auto& [setFunction, values] = field.sets[in.index(field.sets.size(), "parameter set")];
        if (setFunction != number) in.damaged("an interaction has the parameters of another function");
        std::array<int, mostAtomsInTerm> atoms{};
        for (int& atom : std::span(atoms).first(function.atomCount)) atom = in.index(type.atoms.size(), "atom");
        switch (function.role) {
        case Role::term: type.terms.push_back({function.kind, atoms, values}); break;
        case Role::constraint: addConstraint(in, {{atoms[0], atoms[1]}, values[0]}, type, lacking); break;
        case Role::settle: addSettle(in, {{atoms[0], atoms[1], atoms[2]}, values[0], values[1]}, type); break;
        case Role::virtualSite:
            type.sites.push_back({function.siteKind,
                                  atoms[0],
                                  {atoms.begin() + 1, atoms.begin() + function.atomCount},
                                  {values.begin(), values.begin() + function.parameters.reals}});
            break;
        case Role::weightedAtom: addWeightedAtom(atoms[0], atoms[1], values[0], type); break;
        case Role::positionRestraint:
        case Role::flatBottomedRestraint:
            type.positionRestraints.push_back(
                {atoms[0], function.role == Role::flatBottomedRestraint, {values[0], values[1], values[2]}, values[3]});
            break;
        default: in.damaged("a molecule lists a non-bonded interaction");
        }
    }
}

/// The file has the start of each atom's row, then all rows. A row includes its own atom.
std::vector<std::vector<int>> readExclusions(Cursor& in, int atomCount)
{
    if (in.integer() != atomCount) in.damaged("the exclusions are for another number of atoms");
    const int total = in.count({.integers = 1});
    std::vector<int> starts(std::size_t(atomCount) + 1);
    for (int& start : starts) start = in.integer();
    if (starts.front() != 0 || starts.back() != total || !std::ranges::is_sorted(starts))
        in.damaged("the rows of exclusions overlap");

    std::vector<std::vector<int>> rows(atomCount);
    const auto insert = [](std::vector<int>& row, int atom) {
        const auto place = std::ranges::lower_bound(row, atom);
        if (place == row.end() || *place != atom) row.insert(place, atom);
    };
    for (int atom = 0; atom < atomCount; ++atom) rows[atom].reserve(starts[atom + 1] - starts[atom]);
    for (int atom = 0; atom < atomCount; ++atom)
        for (int entry = starts[atom]; entry < starts[atom + 1]; ++entry)
            if (const int other = in.index(atomCount, "excluded atom"); other != atom) {
                insert(rows[atom], other);
                insert(rows[other], atom);
            }
    return rows;
}

} // namespace

MoleculeType readMoleculeType(Cursor& in, const Symbols& symbols, const ForceField& field, Lacking& lacking)
{
    MoleculeType type;
    type.name = symbols.read(in);
    readAtoms(in, symbols, field, type, lacking);
    for (int number = 0; number < std::ssize(field.functions); ++number)
        readInteractions(in, field, number, type, lacking);
    checkRestraintLabels(type, lacking);
    std::ranges::stable_sort(type.positionRestraints, {}, &PositionRestraint::atom);
    in.skipList({.integers = 1}); // the starts of the charge groups
    in.skip({.integers = 1});     // and the end of the last
    type.exclusions = readExclusions(in, int(type.atoms.size()));
    return type;
}

} // namespace halite::tpr
