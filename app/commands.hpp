// The commands, and what they have in common. Each is called by all ranks together.
#pragma once

#include "app/options.hpp"
#include "app/placement.hpp"
#include "md/run_plan.hpp"

namespace halite {

void runCommand(const Options& options, const Communicator& ranks);
void energyCommand(const Options& options, const Communicator& ranks);
void checkCommand(const Options& options, const Communicator& ranks);

/// What `run` does for an input that asks for steepest descent.
void minimise(const Options& options, const Communicator& ranks, const Placement& placement, const System& system,
              const RunPlan& plan);

std::string logHeader(const Options& options, const Placement& placement, const System& system, const RunPlan& plan,
                      std::string_view pairKernel);

/// The input, with the flags applied. Only the root needs to see the file.
System loadSystem(const Options& options, const Communicator& ranks);

/// Places the ranks, and has this one take its place.
Placement settleRanks(const HardwareOptions& options, const Communicator& ranks);

std::string versionLine();

} // namespace halite
