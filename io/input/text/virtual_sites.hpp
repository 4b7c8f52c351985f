// The virtual sites that pdb2gmx writes have no parameters, and keep the bonds and angles of the atoms that they were.
#pragma once

#include "io/input/text/molecule.hpp"
#include "io/input/text/names.hpp"
#include "io/input/text/remarks.hpp"

namespace halite::text {

/// Gives each site that lacks them the parameters that put it where its bonds and angles are at rest.
void deriveSiteParameters(Molecule& molecule, const Names& atomTypes);

/// Drops the bonds, constraints, angles and dihedrals that the construction of sites keeps constant.
void dropTermsFixedBySites(Molecule& molecule, Remarks& remarks);

} // namespace halite::text
