// Keeps the ranks' loads equal, and a record of how well they work together. All is for all ranks together.
#pragma once

#include "domdec/load_balancer.hpp"
#include "md/force_schedule.hpp"

namespace halite {

/// Of a step's two halo exchanges, each from the start of packing to the arrival.
struct HaloTime {
    double seconds = 0;
    double hidden = 0; ///< those of them during which the local pair kernel ran
};

struct StepTraffic {
    Traffic halo, meshWindows, meshTransposes;
};

/// Of the steps since the last reset.
struct RankReport {
    double imbalance = 0;       ///< imbalanceOf() the force work, weighted by time
    double latestImbalance = 0; ///< between the last two searches
    int moves = 0;              ///< of the planes, since the start
    DomainGrid domains;
    std::optional<HaloTime> halo; ///< on GPUs: the mean over the ranks and over the steps before a search
    StepTraffic traffic;          ///< the mean over the ranks
};

class RankMonitor {
public:
    RankMonitor(const RunPlan& plan, HomeAtoms& home, ForceSchedule& forces);

    /// Between a step and the next one's repartition.
    void balance(const Box& box);
    void reset() { totals_ = {}; }
    RankReport report();

private:
    /// Returns the load of each rank.
    std::vector<double> measure();

    HomeAtoms& home_;
    ForceSchedule& forces_;
    std::optional<LoadBalancer> balancer_;
    int moves_ = 0;
    std::optional<double> latestImbalance_;

    struct Totals {
        double meanLoad = 0, excessLoad = 0;
        HaloTime halo;
        double haloSamples = 0;
    } totals_;
};

} // namespace halite
