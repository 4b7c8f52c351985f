// Molecular dynamics, a step at a time. Every member but the plain getters must be called by all ranks together.
#pragma once

#include "md/ensemble.hpp"
#include "md/force_schedule.hpp"

namespace halite {

/// What the caller wants of a step.
struct StepRequest {
    bool energies = false, positions = false, velocities = false, forces = false;
};

struct StepResult {
    std::int64_t step = 0;
    double time = 0;
    Box box{};
    std::optional<Observables> observables; ///< if requested, or if nstcalcenergy says so
    /// As requested, in input order, and on the root alone. The velocities are half a step earlier.
    std::vector<Vec3> positions, velocities, forces;
};

class Simulation {
public:
    /// Keeps its own share of the system's atoms, and a copy of its model.
    Simulation(const System& system, RunPlan plan, const Resources& resources);

    /// The step that advance() will do.
    std::int64_t step() const { return step_; }
    const Model& model() const { return model_; }
    const RunPlan& plan() const { return plan_; }
    const Box& box() const { return box_; }
    const HomeAtoms& home() const { return home_; }
    const PairForces& pairs() const { return forces_.pairs(); }

    /// It may return while a GPU is still at work, unless there is something to report. A blow-up throws SharedError.
    StepResult advance(const StepRequest& request = {});

    /// Waits until all steps are done on all ranks.
    void finishWork();

private:
    void prepareStart();
    void gatherFrame(const StepRequest& request, StepResult& result);
    MotionSums collectMotion();
    void couple(Coupling coupling, const std::vector<KineticSums>& kinetic, const Tensor& pressure);
    void stopOnFault();

    Model model_;
    RunPlan plan_;
    Communicator ranks_;
    Streams streams_;
    Box box_;
    std::int64_t step_;
    HomeAtoms home_;
    ForceSchedule forces_;
    Ensemble ensemble_;
    Integrator integrator_;
    /// After the last step's update and before its coupling; empty if that step did not sum it.
    std::vector<KineticSums> lastKinetic_;
};

} // namespace halite
