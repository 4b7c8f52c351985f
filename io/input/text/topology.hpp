// From a topology as it is written to the one that is run.
#pragma once

#include "io/input/text/mdp.hpp"
#include "io/input/text/top_file.hpp"

namespace halite::text {

/// It takes the atoms out of `file`'s molecules. The result has no anchors yet.
Topology buildTopology(TopFile& file, const Mdp& mdp, Lacking& lacking, Remarks& remarks);

} // namespace halite::text
