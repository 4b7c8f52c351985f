#include "io/input/tpr/functions.hpp"

#include "io/input/tpr/versions.hpp"

#include <array>

namespace halite::tpr {
namespace {

/// A run of numbers with one meaning, in a range of versions.
struct Row {
    Function function;
    int length = 1;
    int firstVersion = 0;
    int endVersion = version::newest + 1;

    constexpr Row since(int version) const { return {function, length, version, endVersion}; }
    constexpr Row before(int version) const { return {function, length, firstVersion, version}; }
};

constexpr Row built(Role role, int atomCount, Fields parameters)
{
    const int states = role == Role::constraint ? 2 : 1;
    return {
        {.role = role, .atomCount = atomCount, .parameters = parameters, .realsOfStateA = parameters.reals / states}};
}

constexpr Row term(TermKind kind, Fields parameters, int angles = 0, int states = 2)
{
    return {{.role = Role::term,
             .atomCount = atomCountOf(kind),
             .parameters = parameters,
             .kind = kind,
             .realsOfStateA = parameters.reals / states,
             .angles = angles}};
}

constexpr Row site(SiteKind kind, int atomCount, int parameterCount)
{
    Row row = built(Role::virtualSite, 1 + atomCount, {.reals = parameterCount});
    row.function.siteKind = kind;
    return row;
}

constexpr int startsWithAngle = 1, onlyStateA = 1;

constexpr Row lacking(std::string_view name, int atomCount, Fields parameters)
{
    return {{.role = Role::lacking, .atomCount = atomCount, .parameters = parameters, .name = name}};
}

constexpr Row energies(int length)
{
    return {.length = length};
}

constexpr Fields tabulated{.integers = 1, .reals = 2};
constexpr Fields periodic{.integers = 1, .reals = 4};

// A function's number is its place among the rows that hold for the file's version.
constexpr std::array table{
    term(TermKind::bond, {.reals = 4}),
    term(TermKind::gromosBond, {.reals = 4}),
    term(TermKind::morseBond, {.reals = 6}),
    lacking("[ bonds ] function 4 (cubic)", 2, {.reals = 3}),
    built(Role::connection, 2, {}),
    term(TermKind::harmonicPotential, {.reals = 4}),
    lacking("[ bonds ] function 7 (FENE)", 2, {.reals = 2}),
    lacking("[ bonds ] function 8 (tabulated)", 2, tabulated),
    lacking("[ bonds ] function 9 (tabulated)", 2, tabulated),
    term(TermKind::restraintPotential, {.reals = 8}),

    term(TermKind::angle, {.reals = 4}, startsWithAngle),
    term(TermKind::gromosAngle, {.reals = 4}),
    term(TermKind::restrictedAngle, {.reals = 2}, startsWithAngle, onlyStateA).before(version::restrictedStateB),
    term(TermKind::restrictedAngle, {.reals = 4}, startsWithAngle).since(version::restrictedStateB),
    lacking("[ angles ] function 9 (linear)", 3, {.reals = 4}),
    lacking("[ angles ] function 3 (bond-bond cross term)", 3, {.reals = 3}),
    lacking("[ angles ] function 4 (bond-angle cross term)", 3, {.reals = 4}),
    term(TermKind::ureyBradley, {.reals = 8}, startsWithAngle),
    lacking("[ angles ] function 6 (quartic)", 3, {.reals = 6}),
    lacking("[ angles ] function 8 (tabulated)", 3, tabulated),

    term(TermKind::properDihedral, periodic, startsWithAngle),
    term(TermKind::ryckaertBellemans, {.reals = 12}),
    term(TermKind::restrictedDihedral, {.reals = 2}, startsWithAngle, onlyStateA).before(version::restrictedStateB),
    term(TermKind::restrictedDihedral, {.reals = 4}, startsWithAngle).since(version::restrictedStateB),
    term(TermKind::bendingTorsion, {.reals = 6}, 0, onlyStateA).before(version::restrictedStateB),
    term(TermKind::bendingTorsion, {.reals = 12}).since(version::restrictedStateB),
    term(TermKind::fourierDihedral, {.reals = 12}),
    term(TermKind::harmonicImproper, {.reals = 4}, startsWithAngle),
    term(TermKind::periodicImproper, periodic, startsWithAngle),
    lacking("[ dihedrals ] function 8 (tabulated)", 4, tabulated),
    term(TermKind::correctionMap, {.integers = 2}),
    energies(5), // implicit solvent

    term(TermKind::pair14, {.reals = 4}),
    energies(1), // its Coulomb part
    lacking("[ pairs ] function 2 (with charges)", 2, {.reals = 5}),
    lacking("[ pairs_nb ]", 2, {.reals = 4}),
    built(Role::lennardJones, 2, {.reals = 2}),
    built(Role::buckingham, 2, {.reals = 3}),
    energies(9), // the other non-bonded terms

    lacking("[ polarization ] function 1", 2, {.reals = 1}),
    lacking("[ water_polarization ]", 5, {.reals = 6}),
    lacking("[ thole_polarization ]", 4, {.reals = 4}).before(version::shortThole),
    lacking("[ thole_polarization ]", 4, {.reals = 3}).since(version::shortThole),
    lacking("[ polarization ] function 2 (anharmonic)", 2, {.reals = 3}),

    built(Role::positionRestraint, 1, {.reals = 12}),
    built(Role::flatBottomedRestraint, 1, {.integers = 1, .reals = 5}),
    term(TermKind::distanceRestraint, {.integers = 2, .reals = 4}, 0, onlyStateA),
    energies(1), // their violation
    lacking("[ orientation_restraints ]", 2, {.integers = 3, .reals = 3}),
    energies(1), // their deviation
    lacking("[ angle_restraints ]", 4, periodic),
    lacking("[ angle_restraints_z ]", 2, periodic),
    term(TermKind::dihedralRestraint, {.reals = 6}, 2),
    energies(1), // their violation

    built(Role::constraint, 2, {.reals = 2}),
    built(Role::constraint, 2, {.reals = 2}), // function 2, which generates no exclusions
    built(Role::settle, 3, {.reals = 2}),

    site(SiteKind::linear, 1, 0).since(version::virtualSite1),
    site(SiteKind::linear, 2, 1),
    site(SiteKind::fixedDistance, 2, 1).since(version::virtualSite2fd),
    site(SiteKind::linear, 3, 2),
    site(SiteKind::fixedDistance, 3, 2),
    site(SiteKind::fixedAngle, 3, 2),
    site(SiteKind::outOfPlane, 3, 3),
    site(SiteKind::fixedDistance, 4, 3),
    site(SiteKind::alongNormal, 4, 3),
    built(Role::weightedAtom, 2, {.integers = 1, .reals = 1}),

    energies(1),                                 // pulling
    energies(1).since(version::moduleState),     // density fitting
    energies(1),                                 // QM/MM
    energies(1).since(version::neuralPotential), // a neural network potential
    energies(16),                                // totals, temperature, pressure and derivatives by lambda
};

} // namespace

std::vector<Function> functionsOf(const Cursor& file)
{
    std::vector<Function> functions;
    for (const Row& row : table)
        if (file.has(row.firstVersion) && !file.has(row.endVersion))
            functions.insert(functions.end(), row.length, row.function);
    return functions;
}

} // namespace halite::tpr
