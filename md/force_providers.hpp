// Which kinds of force a model has beside its short-range pairs, and the energy terms that follow.
#pragma once

#include "md/method.hpp"
#include "md/run_plan.hpp"

namespace halite {

class Pme;

struct ForceProviders {
    std::vector<std::unique_ptr<ForceProvider>> all; ///< in the order in which they add their forces
    const Pme* pme = nullptr;                        ///< the one among them that is PME, for its traffic
};

/// Collective.
ForceProviders makeProviders(const ProviderSetup& setup, const RunPlan& plan, const Methods& methods);

/// The terms that the forces sum, each with the value 0.
ForceSums energyTermsOf(const Model& model, const Methods& methods = {});

/// Under GROMACS's names, such as "LJ-SR:Protein-SOL". Pairs that `pairs` lacks are zero.
std::vector<std::pair<std::string, double>> namedGroupEnergies(const Model& model,
                                                               std::span<const GroupPairEnergies> pairs);

} // namespace halite
