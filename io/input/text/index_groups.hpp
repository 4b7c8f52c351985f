// Groups of atoms by name: those of an .ndx file, or else the default ones.
#pragma once

#include "core/model/topology.hpp"
#include "io/input/text/line.hpp"

#include <functional>

namespace halite::text {

struct IndexGroup {
    std::string name;
    std::function<std::vector<int>()> atoms; ///< counted from 0; evaluated only if the group is used
};

/// The arguments must outlive the groups.
std::vector<IndexGroup> readIndexFile(const Source& source, int atomCount);

/// System, Protein and its parts, Water, Ion, the other residues by name, and so on; those that have atoms.
/// `residueTypes` is a residuetypes.dat. Without one, the residues of the usual force fields are known.
std::vector<IndexGroup> defaultGroups(const Topology& topology, const Source* residueTypes);

} // namespace halite::text
