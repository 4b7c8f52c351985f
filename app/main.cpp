#include "app/command_line.hpp"
#include "app/start_ranks.hpp"
#include "app/version.hpp"
#include "core/base/error.hpp"
#include "io/output/backup.hpp"
#include "run/doctor/doctor.hpp"
#include "run/hardware/launcher.hpp"
#include "run/job.hpp"
#include "run/loops/stop_handler.hpp"
#include "run/status.hpp"

#include <cstdlib>

namespace halite {
namespace {

bool computesForces(Command command)
{
    return command == Command::run || command == Command::energy || command == Command::doctor;
}

/// Returns an exit status if the command needs no MPI, or has been run by ranks that this process started.
std::optional<int> prepareForMpi(const std::vector<std::string>& words)
{
    try {
        const CommandLine options = parseCommandLine(words);
        if (options.command == Command::status) {
            fmt::print("{}", describeStatus(options.statusFolders));
            return EXIT_SUCCESS;
        }
        if (const int ranks = options.isMdrun && !isLaunched() ? ranksToStart(options) : 1; ranks > 1)
            return runOnRanks(ranks, words);
        prepareLoneRank();
        if (computesForces(options.command)) startGpuBeforeMpi(options.hardware);
    } catch (const std::exception&) {
        prepareLoneRank(); // The ranks meet the same fault again once MPI has started, and can then report it once.
    }
    return std::nullopt;
}

/// Returns the exit status.
int dispatch(const std::vector<std::string>& words, std::chrono::steady_clock::time_point startedAt,
             const Communicator& ranks)
{
    CommandLine options;
    ranks.together([&] { options = parseCommandLine(words); });
    if (const auto warning = loneCopyWarning(ranks.size()); warning && computesForces(options.command))
        fmt::print(stderr, "{}\n", *warning);
    if (options.threadMpiRanks > 0 && options.threadMpiRanks != ranks.size())
        options.notes.emplace_back("Note: -ntmpi ignored, since the ranks are those that mpirun or srun has started.");
    options.startedAt = startedAt;
    limitBackups(options.mostBackups);
    switch (options.command) {
    case Command::run:
        if (options.replicas.any())
            runMany(options, options.replicas, ranks);
        else
            runJob(options, ranks);
        break;
    case Command::energy: evaluateInput(options, ranks); break;
    case Command::check: fmt::print("{}", checkInput(options, options.ranksToCheck, ranks, options.check)); break;
    case Command::doctor: runDoctor(options.doctor, ranks, settleRanks(options.hardware, ranks)); break;
    case Command::status: ranks.onRoot([&] { fmt::print("{}", describeStatus(options.statusFolders)); }); break;
    case Command::help:
    case Command::version:
        if (ranks.isRoot()) fmt::print("{}", options.command == Command::help ? options.helpText : versionText());
    }
    return options.isMdrun && hasCaughtSignal() ? EXIT_FAILURE : EXIT_SUCCESS;
}

} // namespace
} // namespace halite

int main(int count, char** arguments)
{
    // Starting MPI can take long. That time counts for -maxh, and a signal in it asks for a pause too.
    const auto startedAt = std::chrono::steady_clock::now();
    const std::vector<std::string> words(arguments + 1, arguments + count);
    if (halite::commandIn(words) == halite::Command::run) halite::catchSignals();
    if (const std::optional<int> status = halite::prepareForMpi(words)) return *status;
    const halite::MpiSession mpi;
    const auto ranks = halite::Communicator::world();
    try {
        return halite::dispatch(words, startedAt, ranks);
    } catch (const halite::SharedError& error) {
        if (ranks.isRoot()) std::fprintf(stderr, "Error: %s\n", error.what());
    } catch (const std::exception& error) {
        // The other ranks know nothing of this one, and may be waiting for it.
        std::fprintf(stderr, "Error on rank %d: %s\n", ranks.rank(), halite::messageOf(error));
        if (ranks.size() > 1) halite::MpiSession::abort(EXIT_FAILURE);
    }
    return EXIT_FAILURE;
}
