// Which potential energies a model has, and their names.
#pragma once

#include "core/forces/energies.hpp"
#include "core/forces/group_energies.hpp"
#include "core/model/system.hpp"

namespace halite {

/// The kinds of energy that a model has.
std::vector<EnergyKind> energyKindsOf(const Model& model);

/// Under GROMACS's names, such as "LJ-SR:Protein-SOL". Pairs that `pairs` lacks are zero.
std::vector<std::pair<std::string, double>> namedGroupEnergies(const Model& model,
                                                               std::span<const GroupPairEnergies> pairs);

} // namespace halite
