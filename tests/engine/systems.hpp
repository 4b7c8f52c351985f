// Small systems for the engine's tests.
#pragma once

#include "core/model/system.hpp"

namespace halite {

/// Water around a chain that has every kind of listed term and every size of constraint group, and that crosses the
/// box's faces. It has a net charge, two temperature groups, and no coupling.
System chainInWater(int atoms = 648);

/// The same atoms in a box whose vectors lean as far as they may. Molecules that then overlap are taken out.
System inTriclinicBox(System system);

/// Switches the Lennard-Jones force off from 0.6 nm, and gives the waters' oxygens this many types in turn. Their
/// hydrogens get two types that are alike, so that every atom has Lennard-Jones, as in CHARMM.
System withManyLjTypes(System system, int oxygenTypes);

/// Moves the water's negative charge to a site out of its plane, and gives the chain restraints and a correction map.
System withSitesAndRestraints(System system);

/// Constrains all of the chain's bonds, and one angle, which makes a triangle.
System withConstraintNetwork(System system);

/// Gives the chain charged sites that span its groups. One of them is built on others.
System withSitesOfEveryKind(System system);

/// Switches free energy on, with Beutler's soft core. Some of the chain's atoms vanish, and others change their charge
/// or type.
System withPerturbedAtoms(System system);

/// Gives B states to the chain's listed terms and position restraints, and restrains the chain to a water by a bond, an
/// angle and a dihedral, which grow with lambda.
System withPerturbedTerms(System system);

/// Gives B states to the chain's masses and constraints.
System withPerturbedDynamics(System system);

/// Gives chainInWater() these pull coordinates, on six groups: 1 and 2 are parts of the chain, with weights in 1; 3 is
/// a water; 4 is the chain's methane; 5 is all the water; and 6 is the chain under cosine weighting.
System withPullGroups(System system, const std::vector<PullCoordinate>& coordinates);

/// With a constraint, a cylinder and a transformation, centres that follow the last step's, and averaged output.
System withEveryKindOfPulling(System system);

/// With two AWH biases on distances, which are updated every six steps and reported every seven. The first may also go
/// along three lambda states.
System withAwh(System system, bool isAlongLambda);

/// The same atoms at one end of a box that is `times` as long in x.
System withVacuum(System system, double times);

/// A Lennard-Jones liquid like Martini's water, at 20 fs with v-rescale.
System coarseGrainedWater(int cellsPerSide);

/// One kind of Lennard-Jones atom. As constructed, it is helium at 1 bar.
struct Fluid {
    int cellsPerSide = 8;   ///< of a cubic lattice, with one atom anywhere in each cell
    double density = 0.025; ///< atoms per nm^3
    double mass = 4, sigma = 0.256, epsilon = 0.085;
    double charge = 0; ///< of alternating sign
    double temperature = 300, timeStep = 0.002;
    unsigned seed = 1;
};

/// It is cut off at 1 nm, has no coupling, and counts as a continuation.
System fluidOf(const Fluid& fluid);

} // namespace halite
