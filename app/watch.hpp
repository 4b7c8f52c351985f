// What ends or interrupts a run from outside: signals and clocks.
#pragma once

#include "app/options.hpp"
#include "comm/communicator.hpp"

#include <limits>

namespace halite {

/// From here on, TERM, INT and USR1 ask for a stop. A second INT ends the process at once.
void catchSignals();

/// Why a run paused.
struct Pause {
    const char* key; ///< for md.json
    const char* words;
};

/// What all ranks do now.
struct Verdict {
    std::optional<Pause> pause;
    bool checkpoint = false;
    bool halfTime = false; ///< of -maxh; it is said once
    bool failed = false;
};

/// How many seconds before the end of its job a run stops, given those that it had at its start.
double marginOfJob(double secondsLeft);

class Watch {
public:
    /// The root reads the clocks, and finds out when its SLURM job ends.
    Watch(const Options& options, Communicator ranks);

    /// For all ranks together. The arguments are this rank's.
    Verdict agree(bool failed = false, bool isReadyForCheckpoint = true);

    /// For the log, if the run is in a job that has a time limit.
    const std::vector<std::string>& notes() const { return notes_; }

private:
    static constexpr double never = std::numeric_limits<double>::infinity();

    Communicator ranks_;
    // In seconds since the program began.
    double checkpointPeriod_, nextCheckpoint_, timeLimit_, halfTime_, endOfJob_ = never;
    std::vector<std::string> notes_;
};

} // namespace halite
