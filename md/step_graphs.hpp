// The CUDA graphs of the steps between two searches, one for each StepWork that comes up often enough.
#pragma once

#include "core/device/graph.hpp"
#include "core/forces/step_work.hpp"
#include "md/run_plan.hpp"
#include "md/streams.hpp"

#include <map>

namespace halite {

class StepGraphs {
public:
    /// `plan` is that of the latest search. All arguments must outlive this.
    StepGraphs(Streams& streams, const Settings& settings, const RunPlan& plan)
        : streams_(streams), settings_(settings), plan_(plan)
    {
    }

    /// Launches a step, as a graph where that pays. `launchStep` may be called only now and then, to record it.
    void launch(const StepWork& work, const std::function<void()>& launchStep)
    {
        if (work.search)
            for (auto& [kind, graph] : graphs_) graph.forget();
        if (!paysFor(work)) {
            launchStep();
            return;
        }
        Graph& graph = graphs_.try_emplace(work, streams_.update()).first->second;
        if (!graph.isRecorded()) graph.record(launchStep);
        graph.play();
        launches_++;
    }

    /// How many steps have been launched as graphs.
    std::int64_t launches() const { return launches_; }

private:
    /// Each search needs a new recording, which costs as much as a few steps' launches.
    bool paysFor(const StepWork& work) const
    {
        constexpr int fewestUses = 5;
        if (work.needsHost() || streams_.state().device().isCpu() || !streams_.routes().needNoHost()) return false;
        const int interval = work.scalesVelocities ? settings_.thermostat.interval : 1;
        return plan_.list.searchInterval >= fewestUses * interval;
    }

    Streams& streams_;
    const Settings& settings_;
    const RunPlan& plan_;
    std::map<StepWork, Graph> graphs_;
    std::int64_t launches_ = 0;
};

} // namespace halite
