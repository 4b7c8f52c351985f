// Molecular dynamics, a step at a time. All members but the getters are collective.
#pragma once

#include "md/coupling/coupling.hpp"
#include "md/integrators/integrator.hpp"
#include "md/list_replanner.hpp"
#include "md/recent_states.hpp"
#include "md/search_checks.hpp"
#include "md/step_graphs.hpp"

namespace halite {

/// What the caller wants of a step.
struct StepRequest {
    bool energies = false, positions = false, velocities = false, forces = false;
    bool foreignEnergies = false; ///< LambdaSums::foreign, which implies `energies`
};

struct StepResult {
    std::int64_t step = 0;
    double time = 0;
    Box box{};
    std::optional<Observables> observables; ///< if requested, or if nstcalcenergy says so
    /// As requested, in input order, and on the root alone. Leap-frog's velocities are half a step earlier.
    std::vector<Vec3> positions, velocities, forces;
    std::vector<std::string> notes;  ///< for the log and the terminal: warnings, and changes of the plan
    std::optional<int> steeredState; ///< the lambda state, if a method has moved the run from its first
    std::vector<MethodBlock> blocks;
    bool endsRun = false; ///< a method asks for the next step to be the last
};

class Simulation {
public:
    /// Starts from the input. The arguments are as for Engine.
    Simulation(const System& system, const RunPlan& plan, const Resources& resources, const Methods& methods = {});
    /// Goes on from `state`.
    Simulation(const System& system, RunPlan plan, const Resources& resources, const RunState& state,
               const Methods& methods = {});

    /// The step that advance() will do.
    std::int64_t step() const { return engine_.step(); }
    /// Whether that step has a search.
    bool searchesNext() const { return mustSearch_ || plan().searchesAt(step(), model().settings); }
    const Model& model() const { return engine_.model(); }
    /// With the list, the halo and the mesh's margin of the latest search.
    const RunPlan& plan() const { return engine_.plan(); }
    const Box& box() const { return engine_.box(); }
    const HomeAtoms& home() const { return engine_.home(); }
    const Routes& routes() const { return engine_.routes(); }
    const PairForces& pairs() const { return engine_.pairs(); }
    std::int64_t graphLaunches() const { return graphs_.launches(); }
    std::int64_t graphRecordings() const { return graphs_.recordings(); }
    RankMonitor& monitor() { return rankMonitor_; }

    /// If searchesNext(), sums the caller's `votes` over the ranks within the search's own collective. It is optional.
    void prepareSearch(std::span<double> votes = {});

    /// It may return while a GPU is still at work, unless there is something to report. A blow-up throws BlowUp.
    StepResult advance(const StepRequest& request = {});

    /// Does StepGraphs::batchSteps steps of which nothing is requested, if they can be one CUDA graph and that pays.
    /// Returns whether it has.
    bool advanceBatch();

    /// The atoms are on the root alone. If searchesNext(), a reproducible run goes on from this bit for bit.
    RunState state();

    /// Tells the methods that state() has become a checkpoint. Returns whether any needs the coming step.
    bool noteCheckpoint();

    /// Makes the coming step search.
    void requestSearch() { mustSearch_ = true; }

    /// Goes on from the atoms, the box and the coupling of `state`, which another simulation of the same atoms has
    /// given at this step. The methods keep their own state. Of `system`, only the model and the groups are needed.
    void replaceState(const System& system, RunState state);

    /// Waits until all steps are done on all ranks.
    void finishWork();

    /// After a BlowUp in `lastStep`: does the steps before it again, and gives the box and the positions of up to
    /// `count` steps, ending with that one. The methods keep their present state, and the rounding may differ. The
    /// atoms are on the root alone. The simulation is of no further use.
    std::vector<RunState> retrace(std::int64_t lastStep, int count);

private:
    StepWork workFor(const StepRequest& request, int stepsAhead = 0) const;
    StepResult perform(StepWork work);
    void launchStep(const StepWork& work, StepResult& result);
    void concludeMethods(HostWork work, StepResult& result);
    void repartition();
    void replan(const SearchFindings& found);
    void searchApart();
    void gatherFrame(const StepWork& work, StepResult& result);
    void checkBox() const;
    bool mayExceedMargin() const { return engine_.ranks().size() > 1 && model().settings.interactions.hasMesh(); }
    void saveForRepeat();
    /// If an atom has left its rank's part of the PME mesh, does the steps since the search again on wider parts.
    void repeatIfMarginWasExceeded();
    void repeatWithWiderMargin();
    RunState stateWithoutAtoms() const;
    /// Sets the step, the box and the coupling to those of atoms that have just been put back.
    void goBackTo(const RunState& state);
    /// Does a step of which the methods conclude nothing.
    void repeatStep();

    Engine engine_;
    StepMonitor stepMonitor_;
    RankMonitor rankMonitor_;
    SearchChecks searchChecks_;
    MotionSums motionSums_;
    DrivingForces driving_;
    std::unique_ptr<Integrator> integrator_;
    Observer observer_;
    Coupling coupling_;
    StepGraphs graphs_;
    RecentStates recent_;
    std::optional<ListReplanner> replanner_;
    std::optional<SearchFindings> findings_; ///< for the coming search
    bool mustSearch_ = true;
    bool followsStep_ = false; ///< whether the atoms are as the last step has left them

    /// The start of the latest step that searched or followed HostWork, if an atom could leave its rank's part of the
    /// mesh after it.
    struct SavedStep {
        Buffer<Vec3> positions, velocities;
        RunState rest{.step = -1};
        double marginFactor = 1; ///< by which the margin is widened for the repeat
        bool wasEverRepeated = false;
    } saved_;
};

} // namespace halite
