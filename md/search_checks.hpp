// What has to be known of all ranks before a search. One all-reduce carries it all.
#pragma once

#include "md/condition_meter.hpp"
#include "md/engine.hpp"
#include "md/rank_monitor.hpp"
#include "md/step_monitor.hpp"

namespace halite {

/// The same on every rank. The defaults make the search find out for itself, with further collectives.
struct SearchFindings {
    bool marginWasExceeded = false; ///< see ForceSchedule
    bool areAllNear = false;        ///< whether every atom migrates to a neighbouring domain at most
    bool termsFit = false;          ///< whether the halo is sure to reach over every listed term
    std::vector<double> loads;      ///< by rank
    std::optional<AtomConditions> conditions;
};

/// Both methods are collective, wait for the steps so far, and throw BlowUp if any went wrong.
class SearchChecks {
public:
    /// All arguments must outlive this.
    SearchChecks(Engine& engine, StepMonitor& steps, RankMonitor& ranks);

    /// On several ranks, between a step and the next one's repartition. It also sums the caller's `votes`.
    SearchFindings beforeMigration(std::span<double> votes);
    /// If there are no such findings, or they lack the conditions. It gives none unless the list's plan depends on
    /// them. `meanwhile` is called before the host waits for the device.
    std::optional<AtomConditions> afterMigration(const std::function<void()>& meanwhile = {});

private:
    Engine& engine_;
    StepMonitor& steps_;
    RankMonitor& ranks_;
    double leastReach_; ///< of the halo, in any search
    std::optional<ConditionMeter> meter_;
};

} // namespace halite
