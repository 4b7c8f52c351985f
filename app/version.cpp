#include "app/version.hpp"

#include "comm/communicator.hpp"
#include "nbnxm_cpu/simd_kernels.hpp"
#include "run/report/describe.hpp"
#include "run/version.hpp"

#include <fmt/format.h>

namespace halite {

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
