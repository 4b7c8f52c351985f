#include "run/hardware/launcher.hpp"

#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>

namespace halite {
namespace {

/// The names of the variables that one kind of mpirun sets.
struct Mpirun {
    const char* localRank;
    const char* localSize;
    const char* size;
};

constexpr std::array mpiruns{
    Mpirun{"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_SIZE"},
    Mpirun{"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_SIZE"},
    Mpirun{"MPI_LOCALRANKID", "MPI_LOCALNRANKS", "PMI_SIZE"}, // Hydra, of MPICH and Intel MPI
    Mpirun{"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE", "PMI_SIZE"},
};

std::optional<int> numberIn(const Environment& environment, const char* name)
{
    const char* const text = environment(name);
    int number = 0;
    if (!text || !boost::conversion::try_lexical_convert(text, number) || number < 0) return std::nullopt;
    return number;
}

/// Within a SLURM job, mpirun's ranks inherit the variables of its daemon's task. So SLURM's count only without mpirun.
const Mpirun* mpirunIn(const Environment& environment)
{
    const auto* const found =
        std::ranges::find_if(mpiruns, [&](const Mpirun& mpirun) { return environment(mpirun.localRank) != nullptr; });
    return found == mpiruns.end() ? nullptr : found;
}

/// SLURM lists the tasks of each node in turn, and writes 4,4,3 as "4(x2),3".
std::optional<int> slurmTasksOnNode(const Environment& environment)
{
    const char* const text = environment("SLURM_STEP_TASKS_PER_NODE");
    std::optional<int> node = numberIn(environment, "SLURM_NODEID");
    if (!text || !node) return std::nullopt;
    const std::string list = text;
    const std::regex entry(R"((\d{1,9})(?:\(x(\d{1,9})\))?)");
    for (std::sregex_iterator match(list.begin(), list.end(), entry), end; match != end; ++match) {
        *node -= (*match)[2].matched ? std::stoi(match->str(2)) : 1;
        if (*node < 0) return std::stoi(match->str(1));
    }
    return std::nullopt;
}

} // namespace

bool isLaunched(const Environment& environment)
{
    const auto isSet = [&](const char* name) { return environment(name) != nullptr; };
    return mpirunIn(environment) || std::ranges::any_of(std::array{"PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID"}, isSet);
}

void prepareLoneRank()
{
    if (isLaunched()) return;
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    // Such ranks would all have one session folder, and one that ends would remove it under one that starts.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
}

std::optional<LocalRank> localRankIn(const Environment& environment)
{
    const Mpirun* const mpirun = mpirunIn(environment);
    const std::optional<int> rank = numberIn(environment, mpirun ? mpirun->localRank : "SLURM_LOCALID");
    const std::optional<int> size = mpirun ? numberIn(environment, mpirun->localSize) : slurmTasksOnNode(environment);
    if (!rank || !size || *rank >= *size) return std::nullopt;
    return LocalRank{*rank, *size};
}

int allocatedGpusIn(const Environment& environment)
{
    return numberIn(environment, "SLURM_GPUS_ON_NODE").value_or(0);
}

std::optional<std::string> loneCopyWarning(int mpiSize, const Environment& environment)
{
    const Mpirun* const mpirun = mpirunIn(environment);
    const int started = numberIn(environment, mpirun ? mpirun->size : "SLURM_STEP_NUM_TASKS").value_or(1);
    if (mpiSize > 1 || started <= 1) return std::nullopt;
    return fmt::format("Warning: {} started {} processes, but MPI has not joined them, so each runs alone. {}",
                       mpirun ? "mpirun" : "srun", started,
                       mpirun ? "Use the mpirun of the MPI that 'halite --version' names."
                              : "Set SLURM_MPI_TYPE to one of 'srun --mpi=list' that suits the MPI that "
                                "'halite --version' names: usually pmix for Open MPI, and pmi2 for MPICH.");
}

} // namespace halite
