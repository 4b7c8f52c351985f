// Who talks to whom, as seen through MPI's profiling interface.
#include "core/base/error.hpp"
#include "core/device/shared_memory.hpp"
#include "tests/engine/backends.hpp"
#include "tests/engine/systems.hpp"

#include <gmock/gmock.h>
#include <mpi.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <set>

namespace {

struct Calls {
    int collectives = 0, sends = 0;
    std::set<int> migrationPeers;
} calls;

} // namespace

// These stand before the library's own. They are all the collectives that comm/ has for a run that is under way.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm ranks)
{
    calls.collectives++;
    return PMPI_Allreduce(from, to, count, type, operation, ranks);
}

int MPI_Allgather(const void* from, int count, MPI_Datatype type, void* to, int each, MPI_Datatype toType,
                  MPI_Comm ranks)
{
    calls.collectives++; // every gather begins with one
    return PMPI_Allgather(from, count, type, to, each, toType, ranks);
}

int MPI_Alltoall(const void* from, int count, MPI_Datatype type, void* to, int each, MPI_Datatype toType,
                 MPI_Comm ranks)
{
    calls.collectives++;
    return PMPI_Alltoall(from, count, type, to, each, toType, ranks);
}

int MPI_Bcast(void* values, int count, MPI_Datatype type, int root, MPI_Comm ranks)
{
    calls.collectives++;
    return PMPI_Bcast(values, count, type, root, ranks);
}

int MPI_Isend(const void* from, int count, MPI_Datatype type, int peer, int tag, MPI_Comm ranks, MPI_Request* request)
{
    calls.sends++;
    if (tag == int(halite::Exchange::Tag::migration)) calls.migrationPeers.insert(peer);
    return PMPI_Isend(from, count, type, peer, tag, ranks, request);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace halite {
namespace {

using Messages = BackendTest;

TEST_P(Messages, OfAPlainStepNeedNoCollectiveAndThoseOfMigrationGoToNeighbours)
{
    if (ranks.size() < 4) GTEST_SKIP() << "it takes four ranks";
    System system = withVacuum(withSitesOfEveryKind(withConstraintNetwork(chainInWater())), ranks.size());
    system.model.settings.interactions.correctsForSlab = true;
    PlanRequest wanted = request();
    wanted.domains = Int3{ranks.size(), 1, 1}, wanted.searchInterval = 5;
    RunPlan plan = planRun(system, wanted);
    plan.pme.fftRanks = ranks.size();
    if (!ranks.isRoot()) system = {.model = system.model, .box = system.box};
    Device device(GetParam().kind);
    Simulation simulation(system, plan, resources(device));
    simulation.advance();

    calls = {};
    while (!simulation.searchesNext()) simulation.advance();
    EXPECT_EQ(calls.collectives, 0);
    EXPECT_EQ(ranks.sum(std::int64_t(calls.sends)) > 0, GetParam().route.has_value()); // peer stores need no MPI

    calls = {};
    simulation.advance();
    EXPECT_GT(calls.collectives, 0);
    EXPECT_THAT(calls.migrationPeers, testing::UnorderedElementsAre(wrapped(ranks.rank() - 1, ranks.size()),
                                                                    wrapped(ranks.rank() + 1, ranks.size())));
}

TEST_P(Messages, TakeNoMoreSharedMemoryForEachFrameOfARerun)
{
    const System system = chainInWater();
    const RunPlan plan = planEvaluation(system, request());
    Device device(GetParam().kind);
    const auto sharedBlocksAfterAFrame = [&] {
        evaluate(system, plan, resources(device));
        return std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/fd"), [](const auto& file) {
            return read_symlink(file.path()).string().starts_with("/memfd:halite");
        });
    };
    const auto first = sharedBlocksAfterAFrame();
    EXPECT_EQ(first > 0, ranks.size() > 1 && !GetParam().route);
    EXPECT_EQ(sharedBlocksAfterAFrame(), first);
}

TEST(SharedMemory, NamesTheLimitThatItMeets)
{
    std::signal(SIGXFSZ, SIG_IGN);
    for (const auto& [resource, cause] :
         {std::pair(RLIMIT_FSIZE, "File too large"), {RLIMIT_NOFILE, "Too many open files"}}) {
        rlimit usual{};
        getrlimit(resource, &usual);
        const rlimit none{0, usual.rlim_max};
        const auto allocateUnderLimit = [&] {
            const std::shared_ptr<void> restore(nullptr, [&](void*) { setrlimit(resource, &usual); });
            setrlimit(resource, &none);
            SharedMemory(false).allocate(1);
        };
        EXPECT_THAT(allocateUnderLimit, testing::ThrowsMessage<RunError>(testing::HasSubstr(cause)));
    }
}

INSTANTIATE_TEST_SUITE_P(, Messages, testing::Values(cpu, cpuWithMpi, emulated, emulatedWithHostState),
                         testing::PrintToStringParamName());

} // namespace
} // namespace halite
