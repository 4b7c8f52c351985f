// Which atoms are in the groups that an .mdp file names, and how many degrees of freedom they have.
#pragma once

#include "io/input/text/index_groups.hpp"
#include "io/input/text/mdp.hpp"

namespace halite::text {

/// Also completes the temperature groups and the frozen axes of `mdp`. `hasIndexFile` is for messages.
AtomGroups groupAtoms(Mdp& mdp, const Topology& topology, const std::vector<IndexGroup>& index, bool hasIndexFile,
                      Remarks& remarks);

} // namespace halite::text
