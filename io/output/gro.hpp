// The structure file, .gro.
#pragma once

#include "core/base/box.hpp"
#include "core/model/topology.hpp"

#include <filesystem>
#include <span>

namespace halite {

/// Writes the atoms as they are given, with the residue numbers that mdrun would write. `velocities` may be empty.
/// Throws RunError if the file cannot be written, or if a value is not finite or too wide for its column.
void writeGro(const std::filesystem::path& path, const Topology& topology, const Box& box,
              std::span<const Vec3> positions, std::span<const Vec3> velocities);

} // namespace halite
