// What the jobs of a chain tell each other and their script, such as scripts/slurm/chain.sh.
#pragma once

#include "run/options.hpp"

namespace halite {

/// Every job of a chain has the same command line, but -cpi and -nsteps are meant for the first alone. The script
/// names a folder in HALITE_CHAIN, where each run keeps what the later jobs need. Without that variable, this does
/// nothing. Only the root uses it.
class JobChain {
public:
    JobChain() = default;
    /// The runs of -multidir are told apart by their folders.
    explicit JobChain(const RunFolder& folder);

    bool isActive() const { return !prefix_.empty(); }
    /// Whether an earlier job has brought this run to its end.
    bool hasFinished() const;
    /// The resolved path of -cpo once a job of this chain has written it, and until then that of -cpi.
    std::optional<std::filesystem::path> checkpointToRead(const RunOptions& options) const;
    /// The run's number of steps as the first job counted it, given this job's count.
    std::int64_t stepsOfFirstJob(std::int64_t steps) const;

    enum class Outcome : std::uint8_t {
        finished,
        paused, ///< with a checkpoint
        stopped ///< with none, as a minimisation or a rerun does
    };
    void report(Outcome outcome) const;

private:
    std::string remembered(const char* name, const std::string& value) const;

    std::string prefix_; ///< of this run's files
};

} // namespace halite
