// What the writers of .gro, .pdb and .g96 files have in common.
#pragma once

#include "core/model/topology.hpp"
#include "io/output/output_file.hpp"

#include <functional>

namespace halite {

struct AtomLabel {
    int index = 0;
    std::string_view name, residueName;
    int residueNumber = 0; ///< as mdrun would write it, before it is cut to the format's width
};

/// Calls use(label) for each atom, in input order.
void forEachAtomLabel(const Topology& topology, const std::function<void(const AtomLabel&)>& use);

/// The title, with blanks for any line ends in it.
std::string titleLine(const Topology& topology);

/// Throws the RunError for a vector that is not finite, or too wide for its columns.
[[noreturn]] void refuseValue(const OutputFile& file, std::string_view quantity, const Vec3& value,
                              const Topology& topology, int atom);

} // namespace halite
