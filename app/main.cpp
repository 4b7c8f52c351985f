#include "app/commands.hpp"
#include "app/version.hpp"
#include "app/watch.hpp"
#include "core/base/error.hpp"
#include "io/output/backup.hpp"

#include <cstdlib>

namespace halite {
namespace {

void dispatch(const std::vector<std::string>& words, const Communicator& ranks)
{
    Options options;
    ranks.together([&] { options = parseCommandLine(words); });
    limitBackups(options.mostBackups);
    switch (options.command) {
    case Command::run: runCommand(options, ranks); break;
    case Command::energy: energyCommand(options, ranks); break;
    case Command::check: checkCommand(options, ranks); break;
    case Command::help:
    case Command::version:
        if (ranks.isRoot()) fmt::print("{}", options.command == Command::help ? options.helpText : versionText());
    }
}

} // namespace
} // namespace halite

int main(int count, char** arguments)
{
    // Starting MPI can take long, and a signal in that time asks for a pause too.
    const std::vector<std::string> words(arguments + 1, arguments + count);
    if (halite::commandIn(words) == halite::Command::run) halite::catchSignals();
    const halite::MpiSession mpi;
    const auto ranks = halite::Communicator::world();
    try {
        halite::dispatch(words, ranks);
        return EXIT_SUCCESS;
    } catch (const halite::SharedError& error) {
        if (ranks.isRoot()) std::fprintf(stderr, "Error: %s\n", error.what());
    } catch (const std::exception& error) {
        // The other ranks know nothing of this one, and may be waiting for it.
        std::fprintf(stderr, "Error on rank %d: %s\n", ranks.rank(), halite::messageOf(error));
        if (ranks.size() > 1) halite::MpiSession::abort(EXIT_FAILURE);
    }
    return EXIT_FAILURE;
}
