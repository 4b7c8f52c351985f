// audit_pairs INPUT [flags of halite run]: runs on one rank, counts the pairs that the list misses, and fails if their
// effect exceeds the input's tolerances. Give it a few lives of the list with -nsteps.
#include "app/command_line.hpp"
#include "run/input/load_system.hpp"
#include "run/report/describe.hpp"
#include "tests/audit/missed_pair_audit.hpp"

#include <fmt/format.h>

namespace halite {
namespace {

bool audit(std::vector<std::string> words)
{
    words.front() = "run";
    const CommandLine options = parseCommandLine(words);
    const Communicator self = Communicator::self();
    const System system = loadSystem(options, self);
    const Placement placement = settleRanks(options.hardware, self);
    RunPlan plan =
        planRun(system, {.onGpu = placement.onGpu, .searchInterval = options.searchInterval, .split = options.split});
    plan.settlingSteps = 0; // every list is to reach its full age
    fmt::print("{}{}", labelled("Mode", modeName(placement)), describePlan(plan, system.model, system.box));

    Device device(placement.deviceKind());
    const Methods methods = loadMethods(system.model, self);
    Simulation simulation(system, plan, placement.resources(self, device), methods);
    simulation.advance();
    const AuditResult result = auditPairList(simulation, int(system.model.settings.steps));
    const ListSettings& allowed = system.model.settings.list;
    fmt::print("Missed          {:.1f} of {:.0f} pairs a step\n", result.missedPerStep, result.pairsPerStep);
    fmt::print("Drift           {:.2e} kJ/mol/ps per atom, of {:g} allowed\n", result.drift, allowed.driftTolerance);
    fmt::print("Pressure error  {:.2e} bar, of {:g} allowed\n", result.pressureError, allowed.pressureTolerance);
    const auto within = [](double value, double tolerance) { return tolerance <= 0 || value <= tolerance; };
    return within(result.drift, allowed.driftTolerance) && within(result.pressureError, allowed.pressureTolerance);
}

} // namespace
} // namespace halite

int main(int count, char** arguments)
{
    const halite::MpiSession mpi;
    try {
        return halite::audit({arguments, arguments + count}) ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "Error: %s\n", error.what());
        return EXIT_FAILURE;
    }
}
