#include "app/commands.hpp"

#include "app/performance.hpp"
#include "app/progress.hpp"
#include "app/run_files.hpp"
#include "core/error.hpp"

namespace halite {
namespace {

class Run {
public:
    Run(const Options& options, const Communicator& ranks, const Placement& placement, const System& system,
        const RunPlan& plan)
        : options_(options), ranks_(ranks), placement_(placement),
          device_(placement.deviceKind(), {placement.wait, options.timers ? &timings_ : nullptr}),
          simulation_(system, plan, {ranks, device_, placement.stateOnHost})
    {
        const Model& model = simulation_.model();
        ranks_.onRoot([&] {
            files_ = std::make_unique<RunFiles>(options, model, system.compressedAtoms);
            files_->log(logHeader(options, placement, system, plan, simulation_.pairs().description()));
        });
    }

    void execute()
    {
        try {
            report(doSteps());
        } catch (const SharedError& error) {
            // If the log is what failed, this fails too, and has the same to say.
            ranks_.onRoot([&] { files_->log(fmt::format("\nError: {}\n", error.what())); });
            throw;
        }
    }

private:
    using Clock = std::chrono::steady_clock;

    Performance doSteps()
    {
        const Settings& settings = simulation_.model().settings;
        const std::int64_t halfway = options_.resetHalfway && settings.steps > 0 ? settings.steps / 2 : 0;
        Progress progress(settings);
        Clock::time_point start;
        for (std::int64_t done = 0; settings.steps < 0 || done <= settings.steps; done++) {
            if (done == 0 || done == halfway) {
                simulation_.finishWork();
                timings_.reset();
                start = Clock::now();
            }
            doStep(Due::at(simulation_.step(), settings, options_.writeStructure));
            if (ranks_.isRoot()) progress.update(simulation_.step() - 1);
        }
        simulation_.finishWork();
        return {settings.steps + 1 - halfway, std::chrono::duration<double>(Clock::now() - start).count(),
                settings.timeStep, timesOverRanks(timings_.report(), ranks_)};
    }

    void doStep(const Due& due)
    {
        const StepResult result = simulation_.advance(due.request());
        if (due.any()) {
            const ScopedTimer timer(device_.timings(), "write output");
            ranks_.onRoot([&] { files_->record(result, due); });
        } else if (result.observables && files_) {
            files_->record(result, due);
        }
    }

    void report(const Performance& performance)
    {
        ranks_.onRoot([&] {
            const std::string lines = performanceLines(performance, placement_);
            files_->writeJson(performanceJson(performance, placement_, simulation_.plan(), simulation_.model()));
            files_->logAverages();
            files_->log(timeTable(performance, placement_.onGpu) + lines);
            fmt::print(stderr, "{}", lines);
        });
    }

    const Options& options_;
    Communicator ranks_;
    Placement placement_;
    Timings timings_;
    Device device_;
    Simulation simulation_;
    std::unique_ptr<RunFiles> files_; ///< on the root
};

} // namespace

void runCommand(const Options& options, const Communicator& ranks)
{
    System system = loadSystem(options, ranks);
    const Placement placement = settleRanks(options.hardware, ranks);
    RunPlan plan;
    ranks.together([&] {
        plan =
            planRun(system, {ranks.size(), placement.onGpu, options.searchInterval, options.domains, options.tunePme});
    });
    if (system.model.settings.integrator == IntegratorKind::steepestDescent) {
        minimise(options, ranks, placement, system, plan);
        return;
    }
    Run run(options, ranks, placement, system, plan);
    system = {}; // from here on, a rank holds its own atoms alone
    run.execute();
}

} // namespace halite
