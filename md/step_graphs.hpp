// The CUDA graphs of the steps: one for each StepWork that comes up often enough, and one for a batch of such steps.
#pragma once

#include "core/device/graph.hpp"
#include "core/forces/step_work.hpp"
#include "md/run_plan.hpp"
#include "md/streams.hpp"

#include <map>

namespace halite {

/// With several ranks, every search changes the kernels' arguments, and the graphs are recorded again. On one rank it
/// seldom does. There a Rehearsal after each search shows whether a graph still serves, so that rare steps pay as
/// graphs too.
class StepGraphs {
public:
    /// `plan` is that of the latest search. All arguments must outlive this.
    StepGraphs(Streams& streams, const Model& model, const RunPlan& plan);

    /// The steps in a graph of several. Eight fit between two steps that couple every ten.
    static constexpr int batchSteps = 8;

    /// To be called at each search, before its step is launched.
    void noteSearch();

    /// Launches a step, as a graph where that pays. `launchStep` may be called only now and then, or more than once.
    void launch(const StepWork& work, const std::function<void()>& launchStep);

    /// Whether launchBatch() pays now.
    bool paysForBatch(const StepWork& work) const;
    /// Launches `batchSteps` steps that all have this work, as one graph.
    void launchBatch(const StepWork& work, const std::function<void()>& launchStep);

    /// How many steps have been launched as graphs.
    std::int64_t launches() const { return launches_; }
    /// How often a graph has been recorded.
    std::int64_t recordings() const { return recordings_; }

private:
    /// What is kept for one StepWork.
    struct Kept {
        Kept(Stream& stream, Graph::Launches launches) : single(stream, launches), batch(stream, launches) {}

        Graph single, batch;
        Rehearsal rehearsal;    ///< that both agree with; on one rank
        bool isChecked = false; ///< since the latest search
    };

    bool isAlone() const { return streams_.routes().ranks().size() == 1; }
    bool paysFor(const StepWork& work) const;
    /// The graphs of this work, less any that a search has outdated.
    Kept& checked(const StepWork& work, const std::function<void()>& launchStep);
    void play(Graph& graph, int steps, const std::function<void()>& launchStep);

    Streams& streams_;
    const Settings& settings_;
    const RunPlan& plan_;
    int atomsPerRank_;
    std::map<StepWork, Kept> kept_;
    std::int64_t launches_ = 0, launchesAtSearch_ = 0, recordings_ = 0;
};

} // namespace halite
