// md.json.
#pragma once

#include "app/watch.hpp"
#include "core/model/system.hpp"

#include <nlohmann/json.hpp>

namespace halite {

using Summary = nlohmann::ordered_json;

/// The keys that every kind of run has.
Summary summaryOf(const Model& model, const std::optional<Pause>& pause);

} // namespace halite
