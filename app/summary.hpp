// md.json.
#pragma once

#include "app/watch.hpp"
#include "core/system.hpp"

#include <nlohmann/json.hpp>

namespace halite {

using Summary = nlohmann::ordered_json;

/// The keys that every kind of run has.
inline Summary summaryOf(const Model& model, const std::optional<Pause>& pause)
{
    return {{"format_version", 1},
            {"halite_version", HALITE_VERSION},
            {"status", pause ? "paused" : "finished"},
            {"paused_by", pause ? Summary(pause->key) : Summary()},
            {"atoms", model.topology.atomCount()}};
}

} // namespace halite
