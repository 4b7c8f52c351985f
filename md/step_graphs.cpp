#include "md/step_graphs.hpp"

#include <algorithm>
#include <utility>

namespace halite {

StepGraphs::StepGraphs(Streams& streams, const Model& model, const RunPlan& plan)
    : streams_(streams), settings_(model.settings), plan_(plan),
      atomsPerRank_(model.topology.atomCount() / streams.routes().ranks().size())
{
}

void StepGraphs::noteSearch()
{
    for (auto& [work, kept] : kept_) kept.isChecked = false;
    launchesAtSearch_ = launches_;
}

void StepGraphs::launch(const StepWork& work, const std::function<void()>& launchStep)
{
    Kept* const kept = paysFor(work) ? &checked(work, launchStep) : nullptr;
    if (kept && !kept->rehearsal.wantsTiming())
        play(kept->single, 1, launchStep);
    else
        launchStep();
}

/// The GPU idles between two graphs, which matters only if steps are short.
bool StepGraphs::paysForBatch(const StepWork& work) const
{
    constexpr int mostAtoms = 100'000, lead = 12, fewestSteps = 80;
    const auto found = kept_.find(work);
    if (found == kept_.end() || !found->second.isChecked || found->second.rehearsal.wantsTiming()) return false;
    if (found->second.batch.isRecorded()) return true;
    // While the host records a batch, it moves no messages. Nor must the GPU idle then, so the host first gets ahead.
    const bool needsMpi = !streams_.routes().areAllPeerStores();
    return !needsMpi && atomsPerRank_ <= mostAtoms && (isAlone() || plan_.list.searchInterval >= fewestSteps) &&
           launches_ - launchesAtSearch_ >= lead;
}

void StepGraphs::launchBatch(const StepWork& work, const std::function<void()>& launchStep)
{
    play(checked(work, launchStep).batch, batchSteps, launchStep);
}

StepGraphs::Kept& StepGraphs::checked(const StepWork& work, const std::function<void()>& launchStep)
{
    const Graph::Launches launches = isAlone() ? Graph::Launches::early : Graph::Launches::inTurn;
    Kept& kept = kept_.try_emplace(work, streams_.update(), launches).first->second;
    if (std::exchange(kept.isChecked, true)) return kept;
    if (isAlone()) {
        const Rehearsal earlier = std::exchange(kept.rehearsal, Rehearsal(streams_.update(), launchStep));
        if (kept.rehearsal == earlier) return kept;
    }
    kept.single.forget();
    kept.batch.forget();
    return kept;
}

void StepGraphs::play(Graph& graph, int steps, const std::function<void()>& launchStep)
{
    if (!graph.isRecorded()) {
        graph.record([&] {
            for (int step = 0; step < steps; step++) launchStep();
        });
        recordings_++;
    }
    graph.play();
    launches_ += steps;
}

/// A recording costs as much as a few steps' launches.
bool StepGraphs::paysFor(const StepWork& work) const
{
    constexpr int fewestUses = 5;
    if (work.needsHost() || streams_.state().device().isCpu() || !streams_.routes().allowGraphs()) return false;
    if (isAlone() && !plan_.reproducible) return true;
    if (work.energies) return false;
    int interval = 1;
    if (work.thermostat || work.scalesVelocities) interval = settings_.thermostat.interval;
    if (work.barostat || work.scalesBox) interval = std::max(interval, settings_.barostat.interval);
    if (work.slowKick) interval = std::max(interval, settings_.multipleSteps.factor);
    if (work.comRemoval) interval = std::max(interval, settings_.comRemovalInterval);
    return plan_.list.searchInterval >= fewestUses * interval;
}

} // namespace halite
