// The parameters of a .tpr file, which the interactions of all molecules share.
#pragma once

#include "core/topology.hpp"
#include "io/input/tpr/functions.hpp"
#include "io/input/tpr/lacking.hpp"

#include <vector>

namespace halite::tpr {

struct ParameterSet {
    int function = 0;
    TermParameters values{}; ///< state A, in the order and units of Term, Constraint, Settle or LjPair
};

struct ForceField {
    std::vector<Function> functions;
    std::vector<ParameterSet> sets;
    int ljTypeCount = 0;
    std::vector<LjPair> lennardJones;
    float coulomb14Scale = 1;
};

ForceField readForceField(Cursor& in, Lacking& lacking);

} // namespace halite::tpr
