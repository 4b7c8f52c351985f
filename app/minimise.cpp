#include "app/commands.hpp"

#include "app/describe.hpp"
#include "app/run_files.hpp"
#include "app/summary.hpp"
#include "md/minimiser.hpp"

#include <fmt/format.h>

namespace halite {
namespace {

/// Scripts look for these lines, so they keep mdrun's layout.
std::string outcomeOf(const Minimiser& minimiser, const Settings& settings)
{
    const Minimiser::Status status = minimiser.status();
    const double tolerance = settings.minimisation.forceTolerance;
    const std::string outcome =
        status == Minimiser::Status::outOfPrecision
            ? fmt::format("converged to machine precision in {} steps,\nbut did not reach the requested Fmax < {:g}.",
                          minimiser.step(), tolerance)
            : fmt::format("{} to Fmax < {:g} in {} steps",
                          status == Minimiser::Status::converged ? "converged" : "did not converge", tolerance,
                          minimiser.step());
    return fmt::format(
        "\nSteepest Descents {}\nPotential Energy  = {:14.7e}\nMaximum force     = {:14.7e} on atom {}\n", outcome,
        minimiser.sums().potential(), minimiser.largestForce().size, minimiser.largestForce().atom + 1);
}

std::string jsonOf(const Minimiser& minimiser, const Model& model, const std::optional<Pause>& pause)
{
    Summary summary = summaryOf(model, pause);
    summary.update({{"steps", minimiser.step()},
                    {"converged", minimiser.status() == Minimiser::Status::converged},
                    {"potential", minimiser.sums().potential()},
                    {"largest_force", minimiser.largestForce().size}});
    return summary.dump(2);
}

} // namespace

void minimise(const Options& options, const Communicator& ranks, const Placement& placement, const System& system,
              const RunPlan& plan, const Start& start)
{
    const Model& model = system.model;
    Device device(placement.deviceKind(), {.wait = placement.wait});
    Minimiser minimiser(system, plan, placement.resources(ranks, device));
    Watch watch(options, ranks);
    std::optional<Pause> pause;
    std::unique_ptr<RunFiles> files;
    const std::string routes = describeRoutes(minimiser.routes());
    ranks.onRoot([&] {
        files = std::make_unique<RunFiles>(start, model, system.compressedAtoms);
        files->introduce(logHeader(options, placement, system, plan, minimiser.pairs().description()) + routes,
                         options.verbose);
    });
    // Every point that lowers the energy goes into the .edr file, with its step for a time.
    for (;; minimiser.descend()) {
        const bool goesOn = minimiser.status() == Minimiser::Status::descending;
        if (goesOn) pause = watch.agree().pause;
        const bool isLast = !goesOn || pause;
        Due due = Due::at(minimiser.step(), model.settings, false);
        due.energies = true, due.velocities = false, due.log = due.log || isLast,
        due.structure = isLast && options.writeStructure;
        StepResult result{minimiser.step(), double(minimiser.step()), system.box,
                          Observables{.forces = minimiser.sums(), .groupEnergies = minimiser.groupEnergies()}};
        if (due.request().positions) result.positions = minimiser.positions();
        if (due.forces) result.forces = minimiser.forces();
        ranks.onRoot([&] { files->record(result, due); });
        if (isLast) break;
    }
    ranks.onRoot([&] {
        files->writeJson(jsonOf(minimiser, model, pause));
        if (pause) files->log().tell(fmt::format("\nStopping early, since {}.", pause->words));
        files->log().write(outcomeOf(minimiser, model.settings));
        fmt::print(stderr, "{}", outcomeOf(minimiser, model.settings));
    });
}

} // namespace halite
