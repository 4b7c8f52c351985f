#include "run/version.hpp"

#include "comm/communicator.hpp"

#include <fmt/format.h>

namespace halite {

std::string versionLine()
{
    return fmt::format("Halite {} (commit {}, {})", HALITE_VERSION, builtFromCommit, MpiSession::libraryVersion());
}

} // namespace halite
