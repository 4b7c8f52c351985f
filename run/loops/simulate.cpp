// Dynamics from its start to its end or a pause. The root's outputs are written by a second thread.
#include "run/loops/loops.hpp"

#include "core/base/error.hpp"
#include "io/checkpoint/checkpoint_files.hpp"
#include "run/diagnosis/blow_up.hpp"
#include "run/files/job_record.hpp"
#include "run/loops/background.hpp"
#include "run/replicas/lockstep.hpp"
#include "run/replicas/replica_exchange.hpp"
#include "run/report/describe.hpp"
#include "run/report/energy_drift.hpp"
#include "run/report/performance.hpp"
#include "run/report/progress.hpp"
#include "run/report/terminal.hpp"

#include <atomic>

namespace halite {
namespace {

/// With so many runs on a GPU, they fill it without side streams, and the waits between streams would only slow it
/// down.
constexpr int fewestRunsForOneStream = 8;

/// About how much memory a task for the output thread holds.
std::size_t bytesOf(std::initializer_list<std::span<const Vec3>> arrays)
{
    std::size_t bytes = 4096;
    for (const auto array : arrays) bytes += array.size_bytes();
    return bytes;
}

class Run {
public:
    Run(const Job& job, const System& system, const RunPlan& plan, Start start, const CheckpointWriter* checkpoints,
        Partners partners)
        : options_(job.options), ranks_(job.ranks), placement_(job.placement), checkpoints_(checkpoints),
          lockstep_(partners.lockstep), exchange_(partners.exchange), part_(start.part), stopHandler_(options_, ranks_),
          device_(placement_.deviceKind(), {.wait = placement_.wait,
                                            .timings = options_.timers ? &timings_ : nullptr,
                                            .hasOneStream = placement_.ranks.front().runs >= fewestRunsForOneStream}),
          simulation_(start.checkpoint ? Simulation(system, plan, placement_.resources(ranks_, device_),
                                                    start.checkpoint->state, job.methods)
                                       : Simulation(system, plan, placement_.resources(ranks_, device_), job.methods)),
          settings_(simulation_.model().settings), firstStep_(simulation_.step()), drift_(simulation_.model()),
          methodLines_(job.methods, options_.paths), inquiry_(system, plan, !start.checkpoint)
    {
        const std::string routes = describeRoutes(simulation_.routes());
        ranks_.onRoot([&] {
            std::ranges::copy(stopHandler_.notes(), std::back_inserter(start.notes));
            if (!start.checkpoint) start.outdated = checkpoints->files();
            files_ = std::make_unique<RunFiles>(start, simulation_.model(), job.methods, system.compressedAtoms);
            const std::string header = logHeader(job, system, simulation_.plan(), simulation_.pairs().description());
            beginJob(*files_, header + routes, system.model.provenance, options_.verbose);
            if (exchange_) files_->log().write(exchange_->introduction());
        });
    }

    void execute()
    {
        try {
            if (lockstep_ && lockstep_->needsFirstCheckpoint()) writeCheckpoint();
            report(doSteps());
        } catch (const BlowUp& error) {
            fail(error.what() + explain(error));
        } catch (const SharedError& error) {
            keepMethodSamples();
            fail(error.what());
        }
    }

private:
    Performance doSteps()
    {
        std::int64_t lastStep = settings_.steps < 0 ? -1 : settings_.firstStep + settings_.steps;
        const std::int64_t halfway = options_.resetHalfway && lastStep > 0 ? (lastStep - firstStep_) / 2 : 0;
        const std::int64_t resetStep = firstStep_ + options_.resetStep.value_or(halfway);
        const bool checkpointsLastStep = options_.checkpoints.minutes && options_.writeStructure;
        Progress progress(settings_, firstStep_, Terminal(options_.folder), options_.verbose);
        resetTimers();
        for (std::int64_t step = firstStep_; lastStep < 0 || step <= lastStep; step = simulation_.step()) {
            if (lockstep_ && lockstep_->searchesAt(step)) simulation_.requestSearch();
            if (step == lastStep && checkpointsLastStep)
                writeCheckpoint();
            else if (step != firstStep_ && mayStopBefore(step) && !handleStopsAndCheckpoints())
                break;
            if (step == resetStep) resetTimers();
            makeRoomForSamples(step);
            if (!doBatch({lastStep, resetStep}))
                doStep(Due::at(step, settings_, options_.writeStructure, step == lastStep));
            if (std::exchange(isAskedToEnd_, false) && step != lastStep) lastStep = step + 1;
            if (ranks_.isRoot()) progress.update(simulation_.step() - 1);
        }
        endStep_ = simulation_.step();
        if (pause_ && needsStepAfterCheckpoint_) simulation_.advance();
        finishWork();
        return {endStep_ - timedFrom_,
                stopwatch_.read(ranks_),
                settings_.timeStep,
                timesOverRanks(timings_.report(), ranks_),
                simulation_.monitor().report(),
                peakMemoryOfRanks(ranks_)};
    }

    /// Fetches the methods' samples before the device runs out of room for them.
    void makeRoomForSamples(std::int64_t step)
    {
        const std::optional<std::int64_t> most = methodLines_.fetchInterval();
        if (!most || step + StepGraphs::batchSteps - fetchedAt_ <= *most) return;
        finishWork();
        fetchedAt_ = step;
    }

    /// Waits for all steps, and hands over what the methods have sampled in them.
    void finishWork()
    {
        simulation_.finishWork();
        keepMethodSamples();
    }

    void keepMethodSamples()
    {
        methodLines_.fetch();
        handOverMethodLines();
    }

    bool mayStopBefore(std::int64_t step) const
    {
        return lockstep_ ? lockstep_->votesAt(step) : simulation_.searchesNext();
    }

    /// Called before search steps, where the ranks wait for each other in any case. Returns whether the run goes on.
    bool handleStopsAndCheckpoints()
    {
        const auto sum = [&](std::span<double> votes) {
            simulation_.prepareSearch(votes);
            if (lockstep_) lockstep_->sumVotes(simulation_.step(), votes);
        };
        const StopDecision decision = stopHandler_.agree(background_.hasFailed(), !isCheckpointing_, sum);
        if (decision.failed) ranks_.onRoot([&] { background_.finish(); });
        if (decision.checkpoint || decision.pause) writeCheckpoint();
        if (decision.halfTime && options_.resetHalfway && !decision.pause && timedFrom_ == firstStep_) resetTimers();
        pause_ = decision.pause;
        return !pause_;
    }

    void resetTimers()
    {
        simulation_.finishWork();
        timings_.reset();
        simulation_.monitor().reset();
        timedFrom_ = simulation_.step();
        stopwatch_ = {};
    }

    void doStep(const Due& due)
    {
        StepRequest request = due.request();
        const bool exchanges = exchange_ && exchange_->attemptsAfter(simulation_.step());
        if (exchanges) exchange_->addNeeds(request);
        StepResult result = simulation_.advance(request);
        isAskedToEnd_ = result.endsRun;
        const ReplicaSample sample = exchanges ? exchange_->sampleOf(result) : ReplicaSample{};
        if (ranks_.isRoot()) handOver(std::move(result), due);
        if (request.positions || request.velocities || request.forces) waitForRoot();
        if (exchanges) attemptExchange(sample);
    }

    void attemptExchange(const ReplicaSample& sample)
    {
        const ScopedTimer timer(device_.timings(), "replica exchange");
        std::string lines = exchange_->attempt(sample, simulation_);
        if (!ranks_.isRoot()) return;
        const std::size_t bytes = lines.size();
        background_.post(bytes, [this, lines = std::move(lines)] { files_->log().write(lines); });
    }

    /// A slow disk may hold up the root for long after a gather. The others wait on the host, and not in a kernel.
    void waitForRoot() const { ranks_.meet(); }

    void handOver(StepResult result, const Due& due)
    {
        methodLines_.add(result.step, result.time);
        if (due.any() || methodLines_.bytes() >= MethodLines::batchBytes) handOverMethodLines();
        if (!due.any() && !result.observables && result.notes.empty()) return;
        const ScopedTimer timer(device_.timings(), "hand over output");
        if (result.observables) drift_.add(result.time, *result.observables);
        const std::size_t bytes = bytesOf({result.positions, result.velocities, result.forces});
        background_.post(bytes, [this, due, result = std::move(result)] { files_->record(result, due); });
    }

    /// Does several steps at once, unless one of them has output or is among `stops`. Returns whether it has.
    bool doBatch(std::array<std::int64_t, 2> stops)
    {
        const std::int64_t first = simulation_.step(), end = first + StepGraphs::batchSteps;
        for (std::int64_t step = first; step < end; step++)
            if (std::ranges::count(stops, step) > 0 || Due::at(step, settings_, options_.writeStructure).any() ||
                (exchange_ && exchange_->attemptsAfter(step)) || (lockstep_ && lockstep_->searchesAt(step)))
                return false;
        if (!simulation_.advanceBatch()) return false;
        for (std::int64_t step = first; step < end && ranks_.isRoot(); step++)
            methodLines_.add(step, settings_.timeAt(step));
        return true;
    }

    void handOverMethodLines()
    {
        if (const std::size_t bytes = methodLines_.bytes(); bytes > 0)
            background_.post(bytes, [this, lines = methodLines_.take()] { files_->record(lines); });
    }

    void writeCheckpoint()
    {
        const ScopedTimer timer(device_.timings(), "gather a checkpoint");
        RunState state = simulation_.state();
        if (lockstep_) {
            // A folder keeps two checkpoints. So the replicas have one in common only if none gets two ahead.
            ranks_.onRoot([&] { background_.finish(); });
            lockstep_->waitForOthers();
        }
        if (exchange_) exchange_->save(state);
        needsStepAfterCheckpoint_ = simulation_.noteCheckpoint();
        if (ranks_.isRoot()) handOver(std::move(state));
        waitForRoot();
    }

    void handOver(RunState state)
    {
        keepMethodSamples();
        isCheckpointing_ = true;
        const std::size_t bytes = bytesOf({state.positions, state.velocities});
        background_.post(bytes, [this, state = std::move(state)]() mutable {
            const double time = settings_.timeAt(state.step);
            files_->log().write(fmt::format("\nWriting checkpoint, step {}\n", state.step));
            checkpoints_->write({part_, time, traitsOf(simulation_.model()), std::move(state), files_->mark()},
                                settings_);
            isCheckpointing_ = false;
        });
    }

    void report(const Performance& performance)
    {
        ranks_.onRoot([&] {
            background_.finish();
            if (pause_)
                files_->log().tell(fmt::format("Paused before step {}, since {}. To go on, give -cpi {}", endStep_,
                                               pause_->words, options_.paths.checkpoint.string()));
            if (!exchange_) files_->log().write(drift_.lines(part_)); // an exchange makes the energy jump
            files_->log().writeAverages();
            if (exchange_) files_->log().write(exchange_->statisticsLines());
            files_->log().write(timeTable(performance, placement_.onGpu, options_.verbose) + rankLines(performance));
            Summary summary = summaryOf(simulation_.model(), pause_);
            summary.update(
                {{"steps", settings_.steps}, {"part", part_}, {"first_step", firstStep_}, {"last_step", endStep_ - 1}});
            summary.update(performanceSummary(performance, placement_, simulation_.plan()));
            if (const auto temperature = files_->progress().temperature()) summary["last_temperature_K"] = *temperature;
            if (exchange_) summary["replica_exchange"] = exchange_->summary();
            const std::string lines = performanceLines(performance);
            if (options_.endsLogAsMdrun) files_->log().write(lines);
            finishJob(*files_, summary, options_.endsLogAsMdrun ? "" : lines);
            Terminal(options_.folder).print(lines);
        });
    }

    /// Looks for the cause of a blow-up, and writes the last positions and the steps that led to it.
    std::string explain(const BlowUp& blowUp)
    {
        const RunState last = simulation_.state();
        keepMethodSamples();
        const BlowUpFindings findings = inquiry_.examine(blowUp, simulation_);
        if (!ranks_.isRoot()) return "";
        const auto pathWith = [&](const char* ending) {
            return std::filesystem::path(files_->paths().structure).replace_extension(ending);
        };
        std::string lines = findings.lines;
        try {
            background_.finish();
            if (const std::vector<RunState>& frames = findings.frames; !frames.empty()) {
                files_->writeTrajectory(pathWith("blowup.trr"), frames);
                const std::int64_t from = frames.front().step, to = frames.back().step;
                lines += from == to ? fmt::format("\nStep {} is", to) : fmt::format("\nSteps {} to {} are", from, to);
                lines += " in " + pathWith("blowup.trr").string();
            }
            files_->writeStructure(pathWith("blowup.gro"), last.box, last.positions, {});
            return lines + fmt::format("\nThe last positions are in {}", pathWith("blowup.gro").string());
        } catch (const RunError& error) {
            return lines + fmt::format("\nThe last positions are lost: {}", error.what());
        }
    }

    [[noreturn]] void fail(const std::string& message)
    {
        if (ranks_.isRoot()) background_.post(0, [this, message] { logError(*files_, message); });
        throw SharedError(message);
    }

    const RunOptions& options_;
    Communicator ranks_;
    Placement placement_;
    const CheckpointWriter* checkpoints_; ///< on the root
    Lockstep* lockstep_;                  ///< null unless the run has Partners
    ReplicaExchange* exchange_;
    int part_;
    StopHandler stopHandler_;
    Timings timings_;
    Device device_;
    Simulation simulation_;
    const Settings& settings_;
    std::int64_t firstStep_, timedFrom_ = 0, endStep_ = 0;         ///< of this job
    bool isAskedToEnd_ = false, needsStepAfterCheckpoint_ = false; ///< by a method
    std::int64_t fetchedAt_ = firstStep_;
    Stopwatch stopwatch_;
    EnergyDrift drift_;       ///< on the root
    MethodLines methodLines_; ///< filled on the root
    BlowUpInquiry inquiry_;
    std::optional<StopReason> pause_;
    std::atomic<bool> isCheckpointing_ = false; ///< so that checkpoints do not queue up before a slow disk
    std::unique_ptr<RunFiles> files_;           ///< on the root
    Background background_;                     ///< last, so that its jobs are done before anything else goes
};

} // namespace

void simulate(const Job& job, System system, const RunPlan& plan, Start start, const CheckpointWriter* checkpoints,
              Partners partners)
{
    Run run(job, system, plan, std::move(start), checkpoints, partners);
    system = {};
    run.execute();
}

} // namespace halite
