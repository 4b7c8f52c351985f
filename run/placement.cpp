#include "run/placement.hpp"

#include "core/base/error.hpp"

#include <nlohmann/json.hpp>
#include <omp.h>
#include <sched.h>
#include <sys/utsname.h>

#include <algorithm>
#include <set>

namespace halite {

namespace gpu {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Description, index, name, uuid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inventory, usable, whyNone)
} // namespace gpu
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankHardware, host, cores, threadsFromEnvironment, gpus)

namespace {

RankHardware ownHardware(bool withGpus)
{
    utsname names{};
    uname(&names);
    RankHardware own{.host = names.nodename};
    cpu_set_t mask;
    CPU_ZERO(&mask);
    sched_getaffinity(0, sizeof(mask), &mask);
    // Under OMP_PROC_BIND, OpenMP has bound this thread to its first place already, and the others are ours too.
    for (int place = 0; place < omp_get_num_places(); place++) {
        std::vector<int> cores(omp_get_place_num_procs(place));
        omp_get_place_proc_ids(place, cores.data());
        for (const int core : cores) CPU_SET(core, &mask);
    }
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &mask)) own.cores.push_back(core);
    if (std::getenv("OMP_NUM_THREADS") != nullptr) own.threadsFromEnvironment = omp_get_max_threads();
    if (withGpus) own.gpus = gpu::inventory();
    return own;
}

/// A node's ranks take the GPUs in order, and neighbours share one if there are too few.
gpu::Description gpuFor(std::size_t rank, const std::vector<int>& ids, const std::vector<RankHardware>& hardware)
{
    const RankHardware& own = hardware[rank];
    std::vector<gpu::Description> allowed = ids.empty() ? own.gpus.usable : std::vector<gpu::Description>();
    for (const int id : ids) {
        const auto found = std::ranges::find(own.gpus.usable, id, &gpu::Description::index);
        if (found == own.gpus.usable.end())
            throw InputError("-gpu_id", "rank {} on {} has no usable GPU {}; it sees {}", rank, own.host, id,
                             own.gpus.usable.size());
        allowed.push_back(*found);
    }
    // Only ranks that see the same GPUs compete for them. A launcher may give each rank its own, each as number 0.
    const auto competes = [&](const RankHardware& other) {
        return other.host == own.host && std::ranges::equal(other.gpus.usable, own.gpus.usable, {},
                                                            &gpu::Description::uuid, &gpu::Description::uuid);
    };
    const std::size_t before = std::ranges::count_if(std::span(hardware).first(rank), competes);
    const std::size_t all = std::ranges::count_if(hardware, competes);
    return allowed[before * allowed.size() / std::max(all, allowed.size())];
}

void chooseMode(const HardwareOptions& options, const std::vector<RankHardware>& hardware, Placement& placement)
{
    const auto without =
        std::ranges::find_if(hardware, [](const RankHardware& rank) { return rank.gpus.usable.empty(); });
    if (options.forces == Target::cpu) {
        placement.whyThisMode = "-nb cpu asks for it";
    } else if (without != hardware.end()) {
        placement.whyThisMode =
            fmt::format("rank {} has no GPU: {}", without - hardware.begin(), without->gpus.whyNone);
        if (options.forces == Target::gpu)
            throw InputError("-nb gpu", "{}; use -nb cpu to do without", placement.whyThisMode);
    } else {
        placement.onGpu = true;
        placement.stateOnHost = options.update == Target::cpu;
        placement.whyThisMode = placement.stateOnHost ? "-update cpu asks for it" : "every rank has a GPU";
    }
}

void chooseWait(const HardwareOptions& options, Placement& placement)
{
    std::set<std::string> uuids;
    for (const RankPlacement& rank : placement.ranks) uuids.insert(rank.gpu ? rank.gpu->uuid : "");
    placement.wait = options.wait.value_or(WaitPolicy::synchronize);
    if (options.wait)
        placement.whyThisWait = "-wait asks for it";
    else if (uuids.size() < placement.ranks.size())
        placement.whyThisWait = "ranks share a GPU, and polling would hold up the others";
    else if (std::ranges::any_of(placement.ranks, &RankPlacement::sharesCores))
        placement.whyThisWait = "threads share cores, and polling would hold up the others";
    else
        placement.whyThisWait = "polling is not known to be faster on this hardware";
}

} // namespace

std::vector<RankHardware> surveyHardware(const HardwareOptions& options, const Communicator& ranks)
{
    std::string own;
    ranks.together([&] { own = nlohmann::json(ownHardware(options.forces != Target::cpu)).dump(); });
    std::vector<RankHardware> all;
    for (const std::string& text : ranks.allGather(own)) all.push_back(nlohmann::json::parse(text).get<RankHardware>());
    return all;
}

Placement placeRanks(const HardwareOptions& options, const std::vector<RankHardware>& hardware)
{
    Placement placement{.route = options.route};
    chooseMode(options, hardware, placement);
    for (const RankHardware& own : hardware) {
        const int cores = int(own.cores.size());
        const int sharers = int(std::ranges::count_if(hardware, [&](const RankHardware& other) {
            return other.host == own.host && std::ranges::find_first_of(other.cores, own.cores) != other.cores.end();
        }));
        RankPlacement place{.host = own.host, .cores = own.cores};
        if (options.threads > 0 || own.threadsFromEnvironment > 0)
            place.threads = options.threads > 0 ? options.threads : own.threadsFromEnvironment;
        else if (placement.stateOnHost)
            place.threads = std::max(1, cores / std::max(1, sharers));
        place.sharesCores = sharers * place.threads > cores;
        if (placement.onGpu) place.gpu = gpuFor(placement.ranks.size(), options.gpuIds, hardware);
        placement.ranks.push_back(place);
    }
    chooseWait(options, placement);
    return placement;
}

bool Placement::hasOnlyPeers() const
{
    return route.value_or(Route::peer) == Route::peer &&
           std::ranges::all_of(ranks, [&](const RankPlacement& rank) { return rank.host == ranks.front().host; });
}

void takePlace(const RankPlacement& place)
{
    omp_set_num_threads(place.threads);
    if (place.gpu) gpu::select(place.gpu->index, place.sharesCores);
}

Placement settleRanks(const HardwareOptions& options, const Communicator& ranks)
{
    const std::vector<RankHardware> hardware = surveyHardware(options, ranks);
    HardwareOptions wanted = options;
    if (wanted.threads == 0 && wanted.totalThreads > 0)
        wanted.threads = std::max(1, wanted.totalThreads / ranks.size());
    Placement placement;
    ranks.together([&] {
        placement = placeRanks(wanted, hardware);
        takePlace(placement.ranks[ranks.rank()]);
    });
    if (ranks.isRoot() && !placement.onGpu && options.forces == Target::automatic)
        fmt::print(stderr, "Running on the CPU, since {}.\n", placement.whyThisMode);
    return placement;
}

const char* modeName(const Placement& placement)
{
    return !placement.onGpu ? "cpu" : placement.stateOnHost ? "gpu, update on cpu" : "gpu";
}

} // namespace halite
