// What a program can ask of Halite. A job is one stretch of a run, from its input or a checkpoint to its end or a
// pause. Each function is collective, and throws SharedError on all ranks for bad input or a run that fails.
#pragma once

#include "core/model/system.hpp"
#include "run/placement.hpp"

namespace halite {

class Ladder;

/// Dynamics, a minimisation or a rerun, as the input and the options say, with all of its files. A run that
/// exchanges with others, or shares a bias with them, is given its `ladder`.
void runJob(const RunOptions& options, const Communicator& ranks, const Placement& placement, Ladder* ladder = nullptr);
/// The same, after it has placed the ranks.
void runJob(const RunOptions& options, const Communicator& ranks);
/// The same for a system from loadSystem(), which the caller may have changed alike on all ranks.
void runJob(const RunOptions& options, System system, const Communicator& ranks, const Placement& placement,
            Ladder* ladder = nullptr);

/// One job for each run of -multidir, -replicas and -lambdas. One that fails stops only those of its ladder.
/// Only the main thread may call it.
void runMany(const RunOptions& options, const ReplicaOptions& replicas, const Communicator& world);

/// Writes the energies and forces of the input, as it is, to the file `paths.json`.
void evaluateInput(const RunOptions& options, const Communicator& ranks);

struct CheckOptions {
    int hosts = 1;                             ///< -nodes
    std::optional<std::filesystem::path> json; ///< for the plan
};

/// Plans a run on `plannedRanks` ranks, and gives the root a description of the input and the plan.
std::string checkInput(const RunOptions& options, int plannedRanks, const Communicator& ranks,
                       const CheckOptions& check = {});

} // namespace halite
