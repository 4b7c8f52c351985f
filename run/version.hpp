// Which Halite this is.
#pragma once

#include <string>

namespace halite {

extern const char* const builtFromCommit; // written by cmake/commit.cmake

/// The version, the commit and the MPI library, for the log.
std::string versionLine();

} // namespace halite
