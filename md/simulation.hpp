// Molecular dynamics, a step at a time. Every member but the plain getters must be called by all ranks together.
#pragma once

#include "core/device/graph.hpp"
#include "md/coupling/coupling.hpp"
#include "md/list_replanner.hpp"
#include "md/rank_monitor.hpp"

namespace halite {

/// What the caller wants of a step.
struct StepRequest {
    bool energies = false, positions = false, velocities = false, forces = false;

    bool wantsAtoms() const { return positions || velocities || forces; }
};

struct StepResult {
    std::int64_t step = 0;
    double time = 0;
    Box box{};
    std::optional<Observables> observables; ///< if requested, or if nstcalcenergy says so
    /// As requested, in input order, and on the root alone. The velocities are half a step earlier.
    std::vector<Vec3> positions, velocities, forces;
    std::vector<std::string> notes; ///< for the log and the terminal: warnings, and changes of the plan
};

/// The run has gone wrong. Simulation::state() still gives the atoms as they are.
class BlowUp : public SharedError {
public:
    using SharedError::SharedError;
};

class Simulation {
public:
    /// Keeps its own share of the system's atoms, which only the root needs to have, and a copy of its model.
    Simulation(const System& system, const RunPlan& plan, const Resources& resources);
    /// Goes on from `state`, of whose atoms the same holds. `plan` is that of the system as it is given.
    Simulation(const System& system, RunPlan plan, const Resources& resources, const RunState& state);

    /// The step that advance() will do.
    std::int64_t step() const { return clock_.step(); }
    /// Whether that step has a search.
    bool searchesNext() const { return mustSearch_ || plan_.searchesAt(step(), model_.settings); }
    const Model& model() const { return model_; }
    /// With the list, the halo and the mesh's margin of the latest search.
    const RunPlan& plan() const { return plan_; }
    const Box& box() const { return box_; }
    const HomeAtoms& home() const { return domain_.atoms; }
    const Routes& routes() const { return streams_.routes(); }
    const PairForces& pairs() const { return forces_.pairs(); }
    RankMonitor& monitor() { return monitor_; }

    /// It may return while a GPU is still at work, unless there is something to report. A blow-up throws BlowUp.
    StepResult advance(const StepRequest& request = {});

    /// The atoms are on the root alone. If searchesNext(), a reproducible run goes on from this bit for bit.
    RunState state();

    /// Waits until all steps are done on all ranks.
    void finishWork();

private:
    bool paysToReplay();
    void prepareStart();
    std::vector<KineticSums> kineticNow();
    void replayPlainStep();
    void search();
    void gatherFrame(const StepRequest& request, StepResult& result);
    std::optional<Observables> sumAndCouple(Coupling coupling, bool observes, bool reports);
    void rescale(const std::optional<Rescaling>& rescaling);
    void checkBox() const;
    /// Waits for the steps so far, and throws if any went wrong.
    void checkSteps();
    /// If an atom has left its rank's part of the PME mesh, does the steps since the search again on wider parts.
    void repeatIfMeshWasLeft();
    void saveForRepeat();
    void handleFaults(const Fault& own);
    void warnOfRotation(const PackedMaximum& rotation);
    void note(std::string_view text);
    [[noreturn]] void blowUp(const std::string& what);

    Model model_;
    RunPlan plan_;
    Communicator ranks_;
    Streams streams_;
    Box box_;
    StepClock clock_;
    bool mustSearch_ = true, hasSearched_ = false, hasBlownUp_ = false;
    Graph plainStep_;
    Domain domain_;
    ForceSchedule forces_;
    RankMonitor monitor_;
    Ensemble ensemble_;
    Integrator integrator_;
    bool replays_; ///< whether plain steps are replayed
    std::optional<ListReplanner> replanner_;

    /// The start of the latest search step, if an atom could leave its rank's part of the mesh after it.
    struct SavedStep {
        Buffer<Vec3> positions, velocities;
        std::int64_t step = -1;
        Box box{};
        CouplingState coupling;
        double marginFactor = 1; ///< by which the mesh's margin is widened for the repeat
    } saved_;

    std::vector<std::string> notes_; ///< for the next StepResult
    int rotationWarnings_ = 0;
    bool hasRepeated_ = false;
};

} // namespace halite
