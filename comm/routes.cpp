#include "comm/routes.hpp"

#include "comm/mpi_handle.hpp"
#include "core/base/error.hpp"

#include <algorithm>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace halite {
namespace {

bool mpiTakesGpuMemory()
{
#ifdef MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support() != 0;
#else
    return false;
#endif
}

/// Before version 5, Open MPI answers for how it was built, though its settings may have turned CUDA off.
bool mpiAnswersForThisRun()
{
    const std::string version = MpiSession::libraryVersion();
    return std::ranges::none_of(std::string_view("234"),
                                [&](char major) { return version.starts_with(fmt::format("Open MPI v{}.", major)); });
}

std::string hostName()
{
    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    MPI_Get_processor_name(name.data(), &length);
    return name.data();
}

} // namespace

Routes::Routes(const Communicator& ranks, const Device& device)
    : ranks_(ranks), fallback_(device.isCpu() ? Route::mpi : Route::staged), routes_(ranks.size(), fallback_),
      onCpu_(device.isCpu()), needNoHost_(ranks.size() == 1)
{
    routes_[ranks.rank()] = Route::self;
}

Routes::Routes(const Communicator& ranks, Device& device, std::optional<Route> wish) : Routes(ranks, device)
{
    if (ranks.size() == 1) return;
    const std::vector<std::string> hosts = ranks.allGather(hostName());
    // CUDA-aware MPI gains from a network that reads GPU memory. Within a host it may stage in pieces, which is slower
    // than Halite's own staging.
    const bool mpiMayPay = !wish && std::ranges::count(hosts, hosts.front()) < ranks.size();
    if (!device.isCpu() && (mpiMayPay || wish == Route::mpi)) considerMpi(device, wish == Route::mpi);
    whyNotPeers_ = "-halo asks for it";
    if (wish.value_or(Route::peer) == Route::peer) findPeers(device, hosts);
    needNoHost_ = ranks.sum(std::int64_t(std::ranges::count(routes_, fallback_))) == 0;
    if (wish == Route::peer)
        ranks.together([&] {
            if (std::ranges::count(routes_, fallback_) > 0)
                throw InputError("-halo peer", "cannot be, since {}; use -halo auto", whyNotPeers_);
        });
}

void Routes::considerMpi(const Device& device, bool isWanted)
{
    const bool works = device.isRealGpu() ? mpiTakesGpuMemory() && (isWanted || mpiAnswersForThisRun()) : isWanted;
    if (ranks_.sum(std::int64_t(works)) == ranks_.size()) {
        fallback_ = Route::mpi;
        std::ranges::replace(routes_, Route::staged, fallback_);
    } else if (isWanted) {
        throw SharedError("-halo mpi: this MPI does not say that it takes GPU memory; use -halo auto");
    }
}

void Routes::findPeers(Device& device, const std::vector<std::string>& hosts)
{
    SharedMemory& memory = *device.shareable().sharedMemory();
    const std::vector<std::string> gpus =
        ranks_.allGather(device.isRealGpu() ? gpu::uuid() : std::to_string(ranks_.rank()));
    void* const probe = memory.allocate(1);
    const auto probes = ranks_.gather(std::span(&memory.handleOf(probe), 1), true);
    memory.release(probe);
    // A kernel that waits for a flag would use up its time slice before the kernel that sets the flag gets one.
    const bool mayWait = std::ranges::count(gpus, gpus[ranks_.rank()]) == 1 || gpu::isUnderMps();

    std::vector<int> reaches(ranks_.size());
    whyNotPeers_ = "some ranks cannot use peer stores";
    for (int rank = 0; rank < ranks_.size(); rank++) {
        if (rank == ranks_.rank()) continue;
        if (hosts[rank] != hosts[ranks_.rank()])
            whyNotPeers_ = "some ranks are on other hosts";
        else if (!mayWait)
            whyNotPeers_ = "ranks share a GPU without MPS";
        else if (!memory.map(probes[rank]))
            whyNotPeers_ = "another rank's memory cannot be mapped";
        else
            reaches[rank] = 1;
    }
    const std::vector<int> isReached = ranks_.allToAll(reaches);
    for (int rank = 0; rank < ranks_.size(); rank++)
        if (reaches[rank] != 0 && isReached[rank] != 0) routes_[rank] = Route::peer;
}

std::string Routes::description() const
{
    const std::vector<Route> all = ranks_.gather<Route>(routes_);
    const auto pairsBy = [&](Route route) { return std::ranges::count(all, route) / 2; };
    const auto peers = pairsBy(Route::peer), others = pairsBy(fallback_);
    std::string text = peers > 0 ? fmt::format("peer stores between {} pair(s) of ranks", peers) : "";
    if (others == 0) return text;
    const char* const how = fallback_ == Route::staged ? "MPI through the host" : onCpu_ ? "MPI" : "CUDA-aware MPI";
    text += fmt::format("{}{} between {} pair(s) of ranks", peers > 0 ? "; " : "", how, others);
    return whyNotPeers_.empty() ? text : text + ", since " + whyNotPeers_;
}

} // namespace halite
