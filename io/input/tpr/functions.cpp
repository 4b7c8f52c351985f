#include "io/input/tpr/functions.hpp"

#include "io/input/tpr/versions.hpp"

#include <array>

namespace halite::tpr {
namespace {

/// Consecutive function numbers with one meaning, and the range of file versions that have them.
struct Row {
    std::string_view directive; ///< empty for what is no interaction of a topology
    int number = 0;
    Fields parameters;
    int states = 1;
    int length = 1;
    int firstVersion = 0, endVersion = version::newest + 1;

    constexpr Row since(int version) const
    {
        return {directive, number, parameters, states, length, version, endVersion};
    }
    constexpr Row before(int version) const
    {
        return {directive, number, parameters, states, length, firstVersion, version};
    }
};

constexpr Row once(std::string_view directive, int number, int reals, int integers = 0)
{
    return {directive, number, {integers, reals}};
}

/// A function that stores its reals twice: for state A, then for state B.
constexpr Row twice(std::string_view directive, int number, int reals, int integers = 0)
{
    return {directive, number, {integers, 2 * reals}, 2};
}

constexpr Row energies(int length)
{
    return {.length = length};
}

// A function's number is its place among the rows that hold for the file's version.
constexpr std::array table{
    twice("bonds", 1, 2),
    twice("bonds", 2, 2),
    twice("bonds", 3, 3),
    once("bonds", 4, 3),
    once("bonds", 5, 0),
    twice("bonds", 6, 2),
    once("bonds", 7, 2),
    twice("bonds", 8, 1, 1),
    twice("bonds", 9, 1, 1),
    twice("bonds", 10, 4),

    twice("angles", 1, 2),
    twice("angles", 2, 2),
    once("angles", 10, 2).since(version::restrictedBending).before(version::restrictedStateB),
    twice("angles", 10, 2).since(version::restrictedStateB),
    twice("angles", 9, 2),
    once("angles", 3, 3),
    once("angles", 4, 4),
    twice("angles", 5, 4),
    once("angles", 6, 6),
    twice("angles", 8, 1, 1),

    twice("dihedrals", 1, 2, 1),
    twice("dihedrals", 3, 6),
    once("dihedrals", 10, 2).since(version::restrictedBending).before(version::restrictedStateB),
    twice("dihedrals", 10, 2).since(version::restrictedStateB),
    once("dihedrals", 11, 6).since(version::restrictedBending).before(version::restrictedStateB),
    twice("dihedrals", 11, 6).since(version::restrictedStateB),
    twice("dihedrals", 5, 6),
    twice("dihedrals", 2, 2),
    twice("dihedrals", 4, 2, 1),
    twice("dihedrals", 8, 1, 1),
    once("cmap", 1, 0, 2),
    // Pairs in an implicit solvent, which the settings refuse, and then its other terms.
    Row{.parameters = {.reals = 5}, .length = 3}.before(version::implicitSolventRemoved),
    energies(3).since(version::implicitSolventRemoved),
    energies(2),

    twice("pairs", 1, 2),
    energies(1), // their Coulomb part
    once("pairs", 2, 5),
    once("pairs_nb", 1, 4),
    once("nonbond_params", 1, 2),
    once("nonbond_params", 2, 3),
    energies(8), // the other non-bonded terms
    energies(1).since(version::ljMesh),

    once("polarization", 1, 1),
    once("water_polarization", 1, 6),
    once("thole_polarization", 1, 4).before(version::shortThole),
    once("thole_polarization", 1, 3).since(version::shortThole),
    once("polarization", 2, 3),

    twice("position_restraints", 1, 6),
    once("position_restraints", 2, 5, 1).since(version::flatBottoms),
    once("distance_restraints", 1, 4, 2),
    energies(1), // their violation
    once("orientation_restraints", 1, 3, 3),
    energies(1), // their deviation
    twice("angle_restraints", 1, 2, 1),
    twice("angle_restraints_z", 1, 2, 1),
    twice("dihedral_restraints", 1, 3),
    energies(1), // their violation

    twice("constraints", 1, 1),
    twice("constraints", 2, 1),
    once("settles", 1, 2),

    once("virtual_sites1", 1, 0).since(version::virtualSite1),
    once("virtual_sites2", 1, 1),
    once("virtual_sites2", 2, 1).since(version::virtualSite2fd),
    once("virtual_sites3", 1, 2),
    once("virtual_sites3", 2, 2),
    once("virtual_sites3", 3, 2),
    once("virtual_sites3", 4, 3),
    once("virtual_sites4", 1, 3),
    once("virtual_sites4", 2, 3),
    once("virtual_sitesn", 1, 1, 1),

    energies(1),                                 // pulling
    energies(1).since(version::moduleState),     // density fitting
    energies(1),                                 // QM/MM
    energies(1).since(version::neuralPotential), // a neural network potential
    energies(16),                                // totals, temperature, pressure and derivatives by lambda
};

} // namespace

std::vector<StoredFunction> functionsOf(const Cursor& file)
{
    std::vector<StoredFunction> functions;
    for (const Row& row : table)
        if (file.has(row.firstVersion) && !file.has(row.endVersion))
            functions.insert(
                functions.end(), row.length,
                {findFunction(row.directive, row.number), row.parameters, row.parameters.reals / row.states});
    return functions;
}

} // namespace halite::tpr
