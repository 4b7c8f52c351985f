// The route that data takes from this rank's device to each other rank's.
#pragma once

#include "comm/communicator.hpp"
#include "core/device/device.hpp"

#include <optional>

namespace halite {

enum class Route : std::uint8_t {
    staged, ///< by MPI, through pinned host memory
    mpi,    ///< by MPI, which is given the device's own memory
    peer,   ///< by stores into the other device's memory, with flags there
    self,
};

/// The route between two ranks is the same both ways.
class Routes {
public:
    /// Takes the route that always works: staged on a GPU, and MPI on a CPU.
    Routes(const Communicator& ranks, const Device& device);
    /// Collective. With no wish, it takes peer stores wherever they work, and across hosts CUDA-aware MPI if every rank
    /// confirms support. Throws if a wish cannot be met.
    Routes(const Communicator& ranks, Device& device, std::optional<Route> wish);

    const Communicator& ranks() const { return ranks_; }
    Route to(int rank) const { return routes_[rank]; }
    /// The route to the ranks that peer stores do not reach.
    Route fallback() const { return fallback_; }
    /// Whether the host has no part in any message of any rank.
    bool needNoHost() const { return needNoHost_; }
    /// Collective. The root gets the text for the log.
    std::string description() const;

private:
    void considerMpi(const Device& device, bool isWanted);
    void findPeers(Device& device, const std::vector<std::string>& hosts);

    Communicator ranks_;
    Route fallback_;
    std::vector<Route> routes_;
    bool onCpu_, needNoHost_;
    std::string whyNotPeers_;
};

} // namespace halite
