// The split of dispersion between pairs and a mesh: Wennberg et al., J. Chem. Theory Comput. 11, 5737 (2015).
#pragma once

#include "core/model/system.hpp"
#include "physics/pair_terms.hpp"

namespace halite {

/// The splitting parameter, in 1/nm, that leaves ewald-rtol-lj of the dispersion at rvdw to the pairs.
double ljEwaldBeta(const InteractionSettings& settings);

/// The C6 of two types by the mesh's combination rule; 0 without LJ-PME.
double meshC6(const Model& model, int typeA, int typeB);

/// The pair term that takes back the mesh's share, for C6 = 1. It is exact and slow.
PairTerm<double> ljMeshShare(double beta, double r2);
/// A polynomial fit of ljMeshShare() for the kernels. Throws if ewald-rtol-lj is too tight for single precision.
LjBesideMesh::Share fittedLjMeshShare(const Model& model);

/// The LJ-PME self energy of all atoms, which counts as short-range energy.
double ljSelfEnergy(const Model& model);

/// The mesh's C6 of two types is the sum of weight * strength[typeA] * strength[typeB] over a few such terms.
struct DispersionTerm {
    double weight = 1;
    std::vector<double> strength;
};
std::vector<DispersionTerm> dispersionTerms(const Model& model);

} // namespace halite
