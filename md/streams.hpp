// Where a rank's work runs.
#pragma once

#include "comm/routes.hpp"
#include "core/device/stream.hpp"

#include <optional>

namespace halite {

struct Resources {
    Communicator ranks;
    Device& device;   ///< of the forces
    bool stateOnHost; ///< with a GPU: positions and forces cross the bus every step, and the host does the update
    std::optional<Route> route; ///< between ranks; none is Halite's choice
};

class Streams {
public:
    /// For all ranks together.
    explicit Streams(const Resources& resources)
        : routes_(resources.ranks, resources.device, resources.route),
          hostRoutes_(resources.ranks, resources.device.host()), local_(resources.device, "local"),
          update_(resources.device, "update", Stream::Priority::high)
    {
        if (resources.ranks.size() > 1) nonLocal_.emplace(resources.device, "non-local", Stream::Priority::high);
        if (resources.stateOnHost && !resources.device.isCpu()) host_.emplace(resources.device.host(), "host");
    }

    /// Between the devices of the forces.
    const Routes& routes() const { return routes_; }
    /// And between those of the state.
    const Routes& stateRoutes() const { return host_ ? hostRoutes_ : routes_; }

    Stream& local() { return local_; }
    Stream& nonLocal() { return nonLocal_ ? *nonLocal_ : local_; }
    /// Where a step starts and ends on the forces' device.
    Stream& update() { return update_; }
    /// Of the update itself and of migration.
    Stream& state() { return host_ ? *host_ : update_; }

    bool stateIsApart() const { return host_.has_value(); }

private:
    Routes routes_, hostRoutes_;
    Stream local_, update_;
    std::optional<Stream> nonLocal_, host_;
};

} // namespace halite
