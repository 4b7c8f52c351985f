#include "run/files/summary.hpp"

namespace halite {

Summary summaryOf(const Model& model, const std::optional<StopReason>& pause)
{
    return {{"format_version", 1},
            {"halite_version", HALITE_VERSION},
            {"status", pause ? "paused" : "finished"},
            {"paused_by", pause ? Summary(pause->key) : Summary()},
            {"atoms", model.topology.atomCount()}};
}

} // namespace halite
