// Coordinates from .gro and .pdb files.
#pragma once

#include "core/box.hpp"
#include "io/input/text/line.hpp"

namespace halite::text {

/// The first frame of a file.
struct Structure {
    Box box{}; ///< as written; zero if there is none
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;        ///< one for each position; zero where the file has none
    std::vector<std::string_view> names; ///< of the atoms; empty where the line does not show it
    std::size_t nameWidth = 0;           ///< longer names have been cut to this
};

/// Goes by the file's extension.
Structure readStructure(const Source& source);

} // namespace halite::text
