// The split of dispersion between pairs and a mesh: Wennberg et al., J. Chem. Theory Comput. 11, 5737 (2015).
#pragma once

#include "core/model/system.hpp"
#include "physics/pair_terms.hpp"

namespace halite {

/// The splitting parameter, in 1/nm, that leaves ewald-rtol-lj of the dispersion at rvdw to the pairs.
double ljEwaldBeta(const InteractionSettings& settings);

/// What the mesh takes for the C6 of two types; 0 without LJ-PME.
double meshC6(const Model& model, int typeA, int typeB);

/// The pair term that takes back the mesh's share, for C6 = 1. It is exact and slow.
PairTerm<double> ljMeshShare(double beta, double r2);
/// The same for the kernels. Throws if ewald-rtol-lj is out of their reach.
LjBesideMesh::Share fittedLjMeshShare(const Model& model);

/// What every atom adds to the short-range energy by meeting its own smooth part.
double ljSelfEnergy(const Model& model);

/// The mesh's C6 of two types is the sum of weight * strength[typeA] * strength[typeB] over a few such terms.
struct DispersionTerm {
    double weight = 1;
    std::vector<double> strength;
};
std::vector<DispersionTerm> dispersionTerms(const Model& model);

} // namespace halite
