// Warns of inputs that run, but are likely to give wrong results. The thresholds are grompp's.
#pragma once

#include "io/input/text/mdp.hpp"
#include "io/input/text/structure.hpp"

namespace halite::text {

/// Compares a structure with the topology. Another atom count is an error, and other atom names give a warning.
void compareAtoms(const Topology& topology, const Structure& structure, const Source& top, const Source& coordinates,
                  Remarks& remarks);

void warnOfPitfalls(const System& system, const Mdp& mdp, const Source& top, Remarks& remarks);

} // namespace halite::text
