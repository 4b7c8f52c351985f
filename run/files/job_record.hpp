// How a job's part of the log begins and ends, alike for dynamics, minimisation and -rerun. For the root alone.
#pragma once

#include "run/files/run_files.hpp"
#include "run/files/summary.hpp"
#include "run/loops/loops.hpp"

namespace halite {

/// The hardware, the job, the system and the plan. -v shows it on the terminal too.
std::string logHeader(const Job& job, const System& system, const RunPlan& plan, std::string_view pairKernel);

/// Writes the header, the notes on the start, the record of the input, and mdrun's "Started mdrun" line.
void beginJob(RunFiles& files, std::string_view header, const Provenance& provenance, bool isVerbose);

/// Writes mdrun's "Finished mdrun" line, then `lastLines`, then md.json. As in mdrun, a job that pauses has that line
/// too, and one that fails does not.
void finishJob(RunFiles& files, const Summary& summary, std::string_view lastLines = "");

/// Writes the error that ends the job, unless the log itself has failed.
void logError(RunFiles& files, std::string_view message);

} // namespace halite
