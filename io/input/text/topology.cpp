#include "io/input/text/topology.hpp"

#include "io/input/text/bonds.hpp"
#include "io/input/text/virtual_sites.hpp"

#include <algorithm>

namespace halite::text {
namespace {

/// Converts parameters from the topology's order and units to those of Interaction::values.
TermParameters converted(const Entry& entry)
{
    const Function& function = *entry.function;
    const auto [a, b, c, d, e, f] = entry.values;
    const double radians = a * radiansPerDegree;
    if (function.is(TermKind::gromosBond)) return {a * a, b};
    if (function.is(TermKind::gromosAngle)) return {float(std::cos(radians)), b};
    if (function.is(TermKind::fourierDihedral)) return {b + (a + c) / 2, (3 * c - a) / 2, 4 * d - b, -2 * c, -4 * d};
    if (function.is(TermKind::distanceRestraint)) return {c, d, e, f, a};
    if (function.siteKind == SiteKind::fixedAngle) return {float(b * std::cos(radians)), float(b * std::sin(radians))};
    if ((function.is(TermKind::properDihedral) || function.is(TermKind::periodicImproper)) && c != std::round(c))
        entry.place.refuse("a multiplicity must be a whole number, not {:g}", c);
    return entry.values;
}

/// Force fields switch a term off by giving it zeros.
bool isVoid(const Entry& entry)
{
    const Function& function = *entry.function;
    if (function.is(TermKind::properDihedral) || function.is(TermKind::periodicImproper)) return entry.values[1] == 0;
    const bool mayGo = isAngle(function) || isPositionRestraint(function) ||
                       function.is(TermKind::restraintPotential) ||
                       (function.role == Role::term && function.atomCount == 4);
    return mayGo && entry.values == TermParameters{};
}

/// NMR restraints count only if the options switch them on.
void dropIdleRestraints(Molecule& molecule, const Mdp& mdp, Remarks& remarks)
{
    if (mdp.options.distanceRestraints == "no" && molecule.entries.erase(findFunction("distance_restraints", 1)) > 0)
        remarks.note(molecule.place, "the [ distance_restraints ] of {} are left out, since disre = no",
                     molecule.type.name);
    if (!mdp.restrainsOrientations && molecule.entries.erase(findFunction("orientation_restraints", 1)) > 0)
        remarks.warn(molecule.place, "the [ orientation_restraints ] of {} are left out, since orire = no",
                     molecule.type.name);
}

void checkMasses(const Molecule& molecule, const AtomTypes& types, UnsupportedFeatures& unsupported)
{
    std::string particles;
    for (const Atom& atom : molecule.type.atoms) particles += types[atom.ljType].particle;
    molecule.forEach(isSite, [&](const Entry& site) { particles[site.atoms[0]] = 'V'; });
    for (int k = 0; const Atom& atom : molecule.type.atoms) {
        const char particle = particles[k++];
        if (!admitParticle(particle, atom.mass, unsupported))
            molecule.place.refuse(
                "atom {} ({}) of {} has a mass of {:g}; a virtual site must have none, and any other atom some", k,
                atom.name, molecule.type.name, atom.mass);
    }
}

MoleculeType finished(Molecule& molecule, UnsupportedFeatures& unsupported)
{
    MoleculeType type = std::move(molecule.type);
    std::size_t termCount = 0;
    for (const auto& [function, list] : molecule.entries) termCount += function->role == Role::term ? list.size() : 0;
    type.terms.reserve(termCount);
    for (const auto& [function, list] : molecule.entries)
        for (const Entry& entry : list) {
            if (isVoid(entry)) continue;
            const Interaction interaction{function, entry.atoms, converted(entry)};
            if (const char* const fault = faultOf(interaction)) entry.place.refuse("{}", fault);
            addInteraction(interaction, type, unsupported);
        }
    finishMolecule(type, unsupported);
    return type;
}

/// Keeps the atom types that are used, and of those that act alike only one, since a small table is faster.
void tabulateLennardJones(Topology& topology, const AtomTypes& types, const Place& place)
{
    constexpr std::size_t mostTypes = 8192;
    std::map<int, int> rowOfType;
    for (const MoleculeType& molecule : topology.moleculeTypes)
        for (const Atom& atom : molecule.atoms) rowOfType.try_emplace(atom.ljType);
    if (rowOfType.size() > mostTypes)
        place.refuse("the system uses {} atom types, and the limit is {}", rowOfType.size(), mostTypes);

    std::map<std::vector<std::pair<float, float>>, int> rows;
    std::vector<int> kept;
    for (auto& [type, row] : rowOfType) {
        std::vector<std::pair<float, float>> pairs;
        for (const auto& other : rowOfType) {
            const auto [c6, c12] = types.lennardJones(type, other.first);
            if (!std::isfinite(c6) || !std::isfinite(c12))
                place.refuse("the Lennard-Jones parameters of {} and {} do not combine; is one negative?",
                             types.names()[type], types.names()[other.first]);
            pairs.emplace_back(c6, c12);
        }
        row = rows.try_emplace(std::move(pairs), int(kept.size())).first->second;
        if (row == std::ssize(kept)) kept.push_back(type);
    }
    topology.ljTypeCount = int(kept.size());
    for (const int first : kept)
        for (const int second : kept) topology.lennardJones.push_back(types.lennardJones(first, second));
    for (MoleculeType& molecule : topology.moleculeTypes)
        for (Atom& atom : molecule.atoms) atom.ljType = rowOfType[atom.ljType];
}

} // namespace

Topology buildTopology(TopFile& file, const Mdp& mdp, UnsupportedFeatures& unsupported, Remarks& remarks)
{
    const AtomTypes& types = file.field.atoms;
    for (Molecule& molecule : file.molecules) {
        checkMasses(molecule, types, unsupported);
        dropIdleRestraints(molecule, mdp, remarks);
        molecule.type.exclusions = exclusionsOf(molecule);
        deriveSiteParameters(molecule, types.names());
    }
    if (mdp.massFactor > 1) repartitionMasses(file.molecules, mdp.massFactor, remarks);

    Topology topology{.title = file.title,
                      .blocks = file.blocks,
                      .coulomb14Scale = types.coulomb14Scale(),
                      .cmapGrids = file.field.cmaps.grids()};
    for (Molecule& molecule : file.molecules) {
        constrain(molecule, mdp.constraints);
        dropTermsFixedBySites(molecule, remarks);
        topology.moleculeTypes.push_back(finished(molecule, unsupported));
    }
    tabulateLennardJones(topology, types, file.molecules.front().place);
    return topology;
}

} // namespace halite::text
