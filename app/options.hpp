// The command line. Flags that gmx mdrun has keep its spelling and meaning.
#pragma once

#include "comm/routes.hpp"
#include "core/base/vec.hpp"
#include "io/input/text_input.hpp"

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace halite {

enum class Command : std::uint8_t { run, energy, check, help, version };
enum class Target : std::uint8_t { automatic, cpu, gpu };

struct InputOptions {
    std::filesystem::path tpr;
    std::optional<TextInput> text; ///< in place of the .tpr
    std::optional<int> waterAtoms; ///< likewise
    std::optional<Int3> copies;
};

struct HardwareOptions {
    Target forces = Target::automatic, update = Target::automatic;
    int threads = 0;      ///< 0 is Halite's choice
    int totalThreads = 0; ///< over all ranks; likewise
    std::vector<int> gpuIds;
    std::optional<WaitPolicy> wait;
    std::optional<Route> route;
};

struct OutputPaths {
    std::filesystem::path log, energies, structure, compressedTrajectory, fullTrajectory, json, checkpoint;
};

struct CheckpointOptions {
    std::optional<std::filesystem::path> input;
    std::optional<double> minutes; ///< between them; none if only a pause writes one
    std::optional<bool> append;
    bool keepsAll = false;
};

struct Options {
    Command command = Command::help;
    std::string helpText, commandLine;
    InputOptions input;
    HardwareOptions hardware;
    OutputPaths paths;
    CheckpointOptions checkpoints;
    std::optional<std::filesystem::path> rerun;
    std::vector<std::string> folders; ///< of -multidir
    std::vector<std::string> notes;   ///< on flags that have no effect
    std::optional<int> mostBackups;   ///< of one file, by -nobackup or GMX_MAXBACKUP; none if there is no limit
    std::optional<double> maxHours;
    std::optional<std::int64_t> steps, resetStep;
    std::optional<int> searchInterval;
    std::optional<Int3> domains;
    double bondedDistance = 0; ///< -rdd: the least distance over which the halo serves bonded terms, nm
    int ranksToCheck = 1;
    bool resetHalfway = false, writeStructure = true, timers = true, tunePme = true;
    bool verbose = false, reproducible = false, balancesLoad = true;
};

/// Which of run, energy and check the words name, if any. As with gmx, flags may come before it.
std::optional<Command> commandIn(const std::vector<std::string>& words);

/// `words` leaves out the program's name. Throws InputError.
Options parseCommandLine(const std::vector<std::string>& words);

} // namespace halite
