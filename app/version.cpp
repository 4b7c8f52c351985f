#include "app/version.hpp"

#include "app/describe.hpp"
#include "comm/communicator.hpp"
#include "nbnxm_cpu/simd_kernels.hpp"

#include <fmt/format.h>

namespace halite {

extern const char* const builtFromCommit; // written by cmake/commit.cmake

std::string versionLine()
{
    return fmt::format("Halite {} (commit {}, {})", HALITE_VERSION, builtFromCommit, MpiSession::libraryVersion());
}

std::string versionText()
{
    const std::vector<SimdKernels> simd = usableSimdKernels();
    return fmt::format("Halite {}\n", HALITE_VERSION) + labelled("Commit", builtFromCommit) +
           labelled("CUDA", HALITE_CUDA_BUILD) +
           labelled("SIMD",
                    simd.empty() ? "none that this CPU has" : fmt::format("{} on this CPU", simd.front().name)) +
           labelled("MPI", MpiSession::libraryVersion());
}

} // namespace halite
