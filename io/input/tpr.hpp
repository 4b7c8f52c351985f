// GROMACS run input files.
#pragma once

#include "core/model/system.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace halite {

/// Reads a .tpr file from GROMACS 4.6 to 2026, in single or double precision. `origin` names it in messages.
///
/// Every index in the result is in range and every number finite; a file that is damaged, or of another version,
/// gives an InputError. An unsupported feature in a valid file is not an error, but goes into Model::unsupported.
System parseTpr(std::span<const std::byte> bytes, const std::string& origin);

} // namespace halite
