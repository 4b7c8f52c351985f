// Steepest descent from its start to its end, with its outputs.
#include "app/commands.hpp"

#include "app/describe.hpp"
#include "app/job_record.hpp"
#include "app/performance.hpp"
#include "app/progress.hpp"
#include "app/terminal.hpp"
#include "core/base/error.hpp"
#include "md/minimisers/minimiser.hpp"

#include <fmt/format.h>

namespace halite {
namespace {

/// Why the forces are still above emtol; empty if they are not. Scripts look for the first words, which are mdrun's.
std::string whyNotConverged(Minimiser::Status status, const std::optional<Pause>& pause)
{
    if (pause) return fmt::format("\nStopping early, since {}.\n", pause->words);
    if (status == Minimiser::Status::outOfSteps)
        return "\nEnergy minimization reached the maximum number of steps with a force above emtol.\n"
               "Raise nsteps, or minimise again from the structure that it leaves.\n";
    if (status == Minimiser::Status::outOfPrecision)
        return "\nEnergy minimization has stopped with a force above emtol, since no step that single precision can\n"
               "resolve lowers the energy. If that force is large, look for a clash at the atom named below.\n";
    return "";
}

/// Scripts look for these lines, so they keep mdrun's layout.
std::string outcomeOf(const Minimiser& minimiser, const Settings& settings)
{
    const double tolerance = settings.minimisation.forceTolerance;
    std::string text = "\nSteepest Descents ";
    if (minimiser.status() == Minimiser::Status::converged)
        text += fmt::format("converged to Fmax < {:g} in {} steps\n", tolerance, minimiser.step());
    else if (minimiser.status() == Minimiser::Status::outOfPrecision)
        text +=
            fmt::format("converged to machine precision in {} steps,\nbut did not reach the requested Fmax < {:g}.\n",
                        minimiser.step(), tolerance);
    else
        text += fmt::format("did not converge to Fmax < {:g} in {} steps.\n", tolerance, minimiser.step());
    const LargestForce largest = minimiser.largestForce();
    text += fmt::format("Potential Energy  = {:14.7e}\n", minimiser.sums().potential());
    text += fmt::format("Maximum force     = {:14.7e} on atom {}\n", largest.size, largest.atom + 1);
    text += fmt::format("Norm of force     = {:14.7e}\n", minimiser.forceNorm());
    return text;
}

/// With -v every step has a line, as in mdrun.
void showProgress(const Minimiser& minimiser, ProgressLine& progress, bool isVerbose)
{
    if (!isVerbose && !progress.isDue()) return;
    const LargestForce largest = minimiser.largestForce();
    const std::string line = fmt::format("Step={:5}, Epot= {:12.5e} Fmax= {:11.5e}, atom= {}", minimiser.step(),
                                         minimiser.sums().potential(), largest.size, largest.atom + 1);
    if (isVerbose)
        terminal::print(line + "\n");
    else
        progress.show(line);
}

Summary minimisationSummary(const Minimiser& minimiser, const Model& model, const std::optional<Pause>& pause)
{
    Summary summary = summaryOf(model, pause);
    summary.update({{"steps", minimiser.step()},
                    {"converged", minimiser.status() == Minimiser::Status::converged},
                    {"potential", minimiser.sums().potential()},
                    {"largest_force", minimiser.largestForce().size}});
    return summary;
}

/// Collective; only the root has `files`. Returns what stopped it early, if anything did.
std::optional<Pause> descendToTheEnd(Minimiser& minimiser, const Options& options, const Communicator& ranks,
                                     const System& system, RunFiles* files)
{
    Watch watch(options, ranks);
    ProgressLine progress(options.verbose);
    // Every point that lowers the energy goes into the .edr file, with its step for a time.
    for (;; minimiser.descend()) {
        const bool goesOn = minimiser.status() == Minimiser::Status::descending;
        const std::optional<Pause> pause = goesOn ? watch.agree().pause : std::nullopt;
        const bool isLast = !goesOn || pause;
        Due due = Due::at(minimiser.step(), system.model.settings, false);
        // As in mdrun, the trajectory ends with the lowest point.
        due.positions = due.positions || (isLast && system.model.settings.output.positions > 0);
        due.forces = due.forces || (isLast && system.model.settings.output.forces > 0);
        due.energies = true;
        due.velocities = false;
        due.log = due.log || isLast;
        due.structure = isLast && options.writeStructure;
        StepResult result{minimiser.step(), double(minimiser.step()), system.box,
                          Observables{.forces = minimiser.sums(), .groupEnergies = minimiser.groupEnergies()}};
        if (due.request().positions) result.positions = minimiser.positions();
        if (due.forces) result.forces = minimiser.forces();
        ranks.onRoot([&] {
            files->record(result, due);
            showProgress(minimiser, progress, options.verbose);
        });
        if (isLast) return pause;
    }
}

} // namespace

void minimise(const Options& options, const Communicator& ranks, const Placement& placement, const System& system,
              const RunPlan& plan, const Start& start)
{
    const Model& model = system.model;
    Device device(placement.deviceKind(), {.wait = placement.wait});
    const std::unique_ptr<Minimiser> made = makeMinimiser(system, plan, placement.resources(ranks, device));
    Minimiser& minimiser = *made;
    std::unique_ptr<RunFiles> files;
    const std::string routes = describeRoutes(minimiser.routes());
    ranks.onRoot([&] {
        files = std::make_unique<RunFiles>(start, model, system.compressedAtoms);
        const std::string header = logHeader(options, placement, system, plan, minimiser.pairs().description());
        beginJob(*files, header + routes, model.provenance, options.verbose);
    });
    try {
        const Stopwatch stopwatch;
        const std::optional<Pause> pause = descendToTheEnd(minimiser, options, ranks, system, files.get());
        const Elapsed elapsed = stopwatch.read(ranks);
        ranks.onRoot([&] {
            const std::string outcome =
                whyNotConverged(minimiser.status(), pause) + outcomeOf(minimiser, model.settings);
            files->log().write(timeLines(elapsed) + outcome);
            finishJob(*files, minimisationSummary(minimiser, model, pause));
            terminal::print(outcome);
        });
    } catch (const SharedError& error) {
        if (files) logError(*files, error.what());
        throw;
    }
}

} // namespace halite
