// The commands, and what they have in common. Each is called by all ranks together.
#pragma once

#include "app/options.hpp"
#include "app/placement.hpp"
#include "md/run_plan.hpp"

namespace halite {

class CheckpointWriter;
struct Start;

void runCommand(const Options& options, const Communicator& ranks);
void energyCommand(const Options& options, const Communicator& ranks);
void checkCommand(const Options& options, const Communicator& ranks);

/// What `run` does for an input that asks for dynamics. It gives up `system` and `start` once each rank has its own
/// atoms.
void simulate(const Options& options, const Communicator& ranks, const Placement& placement, System system,
              const RunPlan& plan, Start start, const CheckpointWriter* checkpoints);
/// And for steepest descent.
void minimise(const Options& options, const Communicator& ranks, const Placement& placement, const System& system,
              const RunPlan& plan, const Start& start);
/// And for -rerun.
void rerun(const Options& options, const std::filesystem::path& trajectory, const Communicator& ranks,
           const Placement& placement, System system);

/// The input, with the flags applied. Only the root sees the files, and gets the atoms.
System loadSystem(const Options& options, const Communicator& ranks);

/// Places the ranks, and has this one take its place.
Placement settleRanks(const HardwareOptions& options, const Communicator& ranks);

} // namespace halite
