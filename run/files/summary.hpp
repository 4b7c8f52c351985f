// A job's summary, which goes into md.json.
#pragma once

#include "core/model/system.hpp"
#include "run/loops/stop_handler.hpp"

#include <nlohmann/json.hpp>

namespace halite {

using Summary = nlohmann::ordered_json;

/// The keys that every kind of run has.
Summary summaryOf(const Model& model, const std::optional<StopReason>& pause);

} // namespace halite
