// -rerun: the energies and forces of a trajectory's frames.
#include "app/commands.hpp"

#include "app/from_root.hpp"
#include "app/job_record.hpp"
#include "app/performance.hpp"
#include "app/progress.hpp"
#include "core/base/error.hpp"
#include "io/checkpoint/frame_reader.hpp"
#include "md/engine.hpp"

namespace halite {
namespace {

/// The root reads them. The other ranks learn the step and the box.
class SharedFrames {
public:
    SharedFrames(std::filesystem::path path, Communicator ranks) : path_(std::move(path)), ranks_(std::move(ranks))
    {
        ranks_.onRoot([&] { reader_ = std::make_unique<FrameReader>(path_); });
    }

    /// Puts the next frame that has positions into `system`, and gives its step and time.
    std::optional<StepResult> next(System& system)
    {
        std::vector<Moment> moment;
        ranks_.onRoot([&] {
            std::optional<StoredFrame> frame = reader_->next();
            while (frame && frame->positions.empty()) frame = reader_->next();
            if (!frame) return;
            checkFrame(frame->box, frame->positions, system.model.topology.atomCount(), where(frame->step));
            moment = {{frame->step, frame->time, reduced(frame->box)}};
            system.positions = std::move(frame->positions);
        });
        moment = ranks_.gather<Moment>(moment, true);
        if (moment.empty()) return std::nullopt;
        system.box = moment[0].box;
        return StepResult{moment[0].step, moment[0].time, system.box};
    }

    std::string name() const { return path_; }
    std::string where(std::int64_t step) const { return fmt::format("{}, at step {}", name(), step); }
    bool wasCutShort() const { return reader_->wasCutShort(); }

private:
    struct Moment {
        std::int64_t step;
        double time;
        Box box;
    };

    std::filesystem::path path_;
    Communicator ranks_;
    std::unique_ptr<FrameReader> reader_;
};

/// As in a minimisation, only potential energies are reported. Of the trajectories, only forces are news.
Model forReporting(Model model)
{
    model.settings.integrator = IntegratorKind::steepestDescent;
    OutputIntervals& every = model.settings.output;
    every.compressedPositions = every.velocities = 0;
    if (every.forces == 0) every.positions = 0;
    return model;
}

class Rerun {
public:
    Rerun(const Options& options, const std::filesystem::path& trajectory, const Communicator& ranks,
          const Placement& placement, System system)
        : options_(options), ranks_(ranks), placement_(placement), system_(std::move(system)),
          reported_(forReporting(system_.model)), start_(findStart(options, reported_, ranks)),
          frames_(trajectory, ranks), device_(placement.deviceKind(), {.wait = placement.wait})
    {
        ranks.onRoot([&] {
            if (reported_.settings.output.forces > 0 &&
                weakly_canonical(trajectory) == weakly_canonical(start_.paths.fullTrajectory))
                throw InputError(trajectory.string(), "is both read and written; name another file with -o");
        });
    }

    void execute()
    {
        try {
            doFrames();
        } catch (const SharedError& error) {
            if (files_) logError(*files_, error.what());
            throw;
        }
    }

private:
    void doFrames()
    {
        Watch watch(options_, ranks_);
        ProgressLine progress(options_.verbose);
        const Stopwatch stopwatch;
        std::int64_t count = 0;
        std::optional<Pause> pause;
        while (std::optional<StepResult> frame = frames_.next(system_)) {
            if (count > 0) pause = watch.agree().pause;
            if (pause) break;
            doFrame(*frame);
            count++;
            if (ranks_.isRoot() && progress.isDue())
                progress.show(fmt::format("frame {}, step {}, {:g} ps", count, frame->step, frame->time));
        }
        const Elapsed elapsed = stopwatch.read(ranks_);
        ranks_.onRoot([&] { report(count, pause, elapsed); });
    }

    /// Frames may have nothing to do with each other, so each has a plan of its own.
    void doFrame(StepResult& result)
    {
        const RunPlan plan = planTogether(
            planEvaluation, system_,
            {.ranks = ranks_.size(), .domains = options_.domains, .reproducible = options_.reproducible}, ranks_);
        Evaluation evaluation = evaluate(system_, plan, placement_.resources(ranks_, device_));
        Due due = Due::at(result.step, reported_.settings, false);
        due.energies = true;
        result.observables = Observables{.forces = evaluation.sums, .groupEnergies = evaluation.groupEnergies};
        result.forces = std::move(evaluation.forces);
        if (due.positions) result.positions = system_.positions;
        ranks_.onRoot([&] {
            if (!std::isfinite(evaluation.sums.potential()))
                throw InputError(frames_.where(result.step), "the energy is not finite; atoms likely overlap");
            if (!files_) {
                files_ = std::make_unique<RunFiles>(start_, reported_, std::vector<int>());
                beginJob(*files_, logHeader(options_, placement_, system_, plan, ""), system_.model.provenance,
                         options_.verbose);
            }
            files_->record(result, due);
        });
    }

    void report(std::int64_t count, const std::optional<Pause>& pause, const Elapsed& elapsed)
    {
        if (!files_) throw InputError(frames_.name(), "has no frame with positions");
        if (frames_.wasCutShort())
            files_->log().tell(fmt::format("Warning: the last frame of {} is cut short.", frames_.name()));
        if (pause) files_->log().tell(fmt::format("Stopping early, since {}.", pause->words));
        files_->log().writeAverages();
        files_->log().write(timeLines(elapsed));
        Summary summary = summaryOf(reported_, pause);
        summary["frames"] = count;
        finishJob(*files_, summary);
    }

    const Options& options_;
    Communicator ranks_;
    const Placement& placement_;
    System system_;
    Model reported_;
    Start start_;
    SharedFrames frames_;
    Device device_;
    std::unique_ptr<RunFiles> files_; ///< on the root, from the first frame on
};

} // namespace

void rerun(const Options& options, const std::filesystem::path& trajectory, const Communicator& ranks,
           const Placement& placement, System system)
{
    Rerun(options, trajectory, ranks, placement, std::move(system)).execute();
}

} // namespace halite
