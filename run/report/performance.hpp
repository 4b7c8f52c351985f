// How fast a run was, for the end of the log and for md.json.
#pragma once

#include "core/device/timings.hpp"
#include "md/rank_monitor.hpp"
#include "run/files/summary.hpp"
#include "run/placement.hpp"

#include <chrono>
#include <ctime>

namespace halite {

/// One kind of work, with its seconds taken over the ranks. A rank that had none of it counts as zero.
struct TimeRow {
    std::string place, work;
    std::int64_t calls = 0; ///< on the rank that had the most
    double least = 0, mean = 0, most = 0;
};

/// In seconds.
struct Elapsed {
    double wall = 0;
    double core = 0; ///< the processor time of all threads of all ranks
};

/// Measures from its construction.
class Stopwatch {
public:
    /// Collective.
    Elapsed read(const Communicator& ranks) const;

private:
    std::chrono::steady_clock::time_point wallStart_ = std::chrono::steady_clock::now();
    std::clock_t coreStart_ = std::clock();
};

struct Performance {
    std::int64_t steps = 0; ///< that were timed
    Elapsed elapsed;
    double timeStep = 0;
    std::vector<TimeRow> rows;
    RankReport ranks;
    std::vector<double> peakMemory; ///< of each rank, in bytes of host memory

    double nanosecondsPerDay() const;
};

/// Collective.
std::vector<TimeRow> timesOverRanks(const std::vector<TimeSpent>& own, const Communicator& ranks);
/// Collective; only the root gets the values.
std::vector<double> peakMemoryOfRanks(const Communicator& ranks);

/// Unless it is verbose, the rows that take under 1% of the step on every rank are summed into one.
std::string timeTable(const Performance& performance, bool onGpu, bool isVerbose);
/// The load balance, the halo's time, the messages and the memory. It is empty for one rank.
std::string rankLines(const Performance& performance);
/// Scaling tools parse these lines, so they keep mdrun's layout.
std::string timeLines(const Elapsed& elapsed);
/// The time lines, and under them the speed in mdrun's layout.
std::string performanceLines(const Performance& performance);
Summary performanceSummary(const Performance& performance, const Placement& placement, const RunPlan& plan);

} // namespace halite
