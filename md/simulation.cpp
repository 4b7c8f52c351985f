#include "md/simulation.hpp"

#include "core/base/assert.hpp"

#include <fmt/format.h>

#include <utility>

namespace halite {

Simulation::Simulation(const System& system, const RunPlan& plan, const Resources& resources, const Methods& methods)
    : Simulation(system, plan, resources, plan.startOf(system), methods)
{
    if (const Settings& settings = model().settings; !settings.continuation) {
        engine_.repartition();
        integrator_->constrainStart();
        engine_.domain().sites.place();
        if (settings.comRemovalInterval > 0) coupling_.removeComMotion();
    }
    coupling_.coupleStart();
}

Simulation::Simulation(const System& system, RunPlan plan, const Resources& resources, const RunState& state,
                       const Methods& methods)
    : engine_(system, std::move(plan), resources, state, methods),
      stepMonitor_(model(), engine_.ranks(), engine_.domain().faults),
      rankMonitor_(engine_.plan(), engine_.domain().atoms, engine_.forces()),
      searchChecks_(engine_, stepMonitor_, rankMonitor_),
      motionSums_(int(engine_.plan().survey.classes.size()), engine_.domain(), model().settings.driving),
      driving_(model().settings, engine_.plan().survey.classes, engine_.domain()),
      integrator_(
          makeIntegrator({model().settings, engine_.plan().survey.classes, engine_.domain(), engine_.forces().forces(),
                          engine_.forces().weightedForces(), driving_, motionSums_})),
      observer_(engine_, motionSums_, stepMonitor_),
      coupling_(engine_, observer_, stepMonitor_, state, integrator_->hasWholeStepVelocities()),
      graphs_(engine_.streams(), model(), engine_.plan()), recent_(home().stream().device()),
      saved_{{home().stream().device(), "saved positions"}, {home().stream().device(), "saved velocities"}}
{
    if (const auto& assumed = engine_.plan().listConditions) replanner_.emplace(model(), engine_.plan(), *assumed);
    checkBox();
}

/// The step. It serves plain launches and the recording of a CUDA graph, on a CPU and on a GPU.
void Simulation::launchStep(const StepWork& work, StepResult& result)
{
    engine_.computeForces(work);
    integrator_->afterForces(work);
    coupling_.beforeUpdate(work);
    if (work.frame()) gatherFrame(work, result);
    integrator_->update(work);
    coupling_.afterUpdate(work);
    engine_.finishStep(work);
}

StepWork Simulation::workFor(const StepRequest& request, int stepsAhead) const
{
    const std::int64_t due = step() + stepsAhead;
    const Settings& settings = model().settings;
    const HostWork host = engine_.hostWorkAfter(due);
    StepWork work{.isDynamics = true,
                  .isFirst = due == settings.firstStep,
                  .search = mustSearch_ || plan().searchesAt(due, settings),
                  .hostForces = engine_.hasHostForces(),
                  .energies = request.energies || request.foreignEnergies || host >= HostWork::withEnergies ||
                              isDue(due, settings.output.energyCalculation),
                  .foreignEnergies = request.foreignEnergies || host == HostWork::withForeignEnergies,
                  .positions = request.positions,
                  .velocities = request.velocities,
                  .forces = request.forces};
    coupling_.schedule(work, due);
    work.slowKick = settings.multipleSteps.isOn() && isDue(due, settings.multipleSteps.factor);
    work.slowForces = work.slowKick || (settings.multipleSteps.isOn() && (work.virial || work.forces));
    return work;
}

StepResult Simulation::advance(const StepRequest& request)
{
    const ProfilerRange range("step");
    if (const StepWork work = workFor(request); !work.search && (work.energies || work.frame()))
        repeatIfMarginWasExceeded();
    if (searchesNext() && !findings_) prepareSearch();
    for (Method* const method : engine_.methods()) method->prepareStep(step());
    StepResult result = perform(workFor(request));
    if (const HostWork host = engine_.hostWorkAfter(result.step); host != HostWork::none) concludeMethods(host, result);
    std::ranges::move(stepMonitor_.takeNotes(), std::back_inserter(result.notes));
    return result;
}

/// What the methods conclude cannot be undone, since other runs and programs see it. So no repeat may reach back past
/// it.
void Simulation::concludeMethods(HostWork work, StepResult& result)
{
    repeatIfMarginWasExceeded();
    if (work >= HostWork::checked) {
        stepMonitor_.check(step());
        engine_.checkFaults();
    }
    StepConclusion conclusion = engine_.concludeMethods(result.observables ? &result.observables->forces : nullptr);
    result.notes = std::move(conclusion.notes);
    result.blocks = std::move(conclusion.blocks);
    result.endsRun = conclusion.endsRun;
    if (!mayExceedMargin()) return;
    saved_.marginFactor = 1;
    saveForRepeat();
}

bool Simulation::noteCheckpoint()
{
    bool needsStep = false;
    for (Method* const method : engine_.methods()) needsStep = method->noteCheckpoint() || needsStep;
    return needsStep;
}

bool Simulation::advanceBatch()
{
    const StepWork work = workFor({});
    if (work.endsOnHost() || (work.scalesVelocities && !work.thermostatOnDevice)) return false;
    if (!graphs_.paysForBatch(work)) return false;
    for (int ahead = 0; ahead < StepGraphs::batchSteps; ahead++)
        if ((ahead > 0 && workFor({}, ahead) != work) || engine_.hostWorkAfter(step() + ahead) != HostWork::none)
            return false;
    const ProfilerRange range("batch of steps");
    StepResult unused;
    coupling_.prepare(work);
    graphs_.launchBatch(work, [&] { launchStep(work, unused); });
    for (int count = 0; count < StepGraphs::batchSteps; count++) engine_.countStep();
    return true;
}

/// The host's part around the step.
StepResult Simulation::perform(StepWork work)
{
    if (work.search) {
        repartition();
        graphs_.noteSearch();
        work.search = !engine_.forces().canSearchApart();
    }
    StepResult result{step(), model().settings.timeAt(step()), box()};
    result.steeredState = engine_.steeredState();
    const double bondedReach = engine_.forces().bondedReach();
    coupling_.prepare(work);
    graphs_.launch(work, [&] { launchStep(work, result); });
    if (work.energies) engine_.forces().checkFaults(); // before energies that lack a term are reported
    if (work.endsOnHost()) coupling_.conclude(work);

    if (const double reach = engine_.forces().bondedReach(); reach > bondedReach)
        stepMonitor_.note(step(), fmt::format("the halo is widened to {:.2f} nm for a bonded term", reach));
    if (work.energies) result.observables = coupling_.observables();
    if (work.kineticEnergy && replanner_ && !replanner_->covers(coupling_.temperature())) mustSearch_ = true;
    if (box() != result.box) checkBox();
    engine_.countStep();
    return result;
}

void Simulation::prepareSearch(std::span<double> votes)
{
    if (engine_.ranks().size() == 1) return;
    if (!followsStep_) {
        if (!votes.empty()) engine_.ranks().sum(votes);
        return;
    }
    SearchFindings found = searchChecks_.beforeMigration(votes);
    while (found.marginWasExceeded) {
        repeatWithWiderMargin();
        found = searchChecks_.beforeMigration({});
    }
    findings_ = std::move(found);
    mustSearch_ = true;
}

void Simulation::repartition()
{
    const ProfilerRange range("repartition");
    SearchFindings found = std::exchange(findings_, std::nullopt).value_or(SearchFindings{});
    engine_.checkFaults();
    const Box before = box();
    if (!found.loads.empty() && rankMonitor_.balance(found.loads, engine_.cell())) found.areAllNear = false;
    if (model().settings.shearsBox()) engine_.setBox(coupling_.uprighted(box()));
    engine_.repartition(found.areAllNear && box() == before);
    if (engine_.forces().canSearchApart()) {
        searchApart();
    } else {
        if (found.loads.empty() || (replanner_ && !found.conditions)) found.conditions = searchChecks_.afterMigration();
        replan(found);
    }
    if (mayExceedMargin()) saveForRepeat();
    if (recent_.isDue(step())) recent_.add(home(), stateWithoutAtoms());
    mustSearch_ = false;
    followsStep_ = true;
}

void Simulation::replan(const SearchFindings& found)
{
    if (replanner_ && found.conditions)
        if (const auto change = replanner_->update(engine_.plan(), engine_.cell(), *found.conditions))
            stepMonitor_.note(step(), *change);
    if (step() != saved_.rest.step) saved_.marginFactor = 1;
    engine_.forces().setPlan(plan().list, plan().reach, saved_.marginFactor * plan().pme.margin, found.termsFit);
}

/// A GPU searches with the list's last plan before the host has seen whether that still holds. So the search's many
/// small launches are queued while the last steps run. If the plan changes, the search is done again.
void Simulation::searchApart()
{
    ForceSchedule& forces = engine_.forces();
    const ListPlan last = plan().list;
    const bool searchesAhead = followsStep_ && !home().stream().device().isCpu();
    SearchFindings found;
    found.conditions = searchChecks_.afterMigration([&] {
        if (searchesAhead) forces.searchApart();
    });
    replan(found);
    if (!searchesAhead || plan().list.outer != last.outer || plan().list.inner != last.inner) {
        forces.joinStreams();
        forces.searchApart();
    }
    forces.joinStreams();
}

void Simulation::gatherFrame(const StepWork& work, StepResult& result)
{
    stepMonitor_.check(step());
    const ScopedTimer timer(home().stream().device().timings(), "gather a frame");
    if (work.positions) result.positions = home().gather(home().positions());
    if (work.velocities) result.velocities = home().gather(home().velocities());
    if (work.forces) result.forces = engine_.gatherForces();
}

void Simulation::checkBox() const
{
    if (const auto problem = outgrown(plan(), model().settings.interactions, box()))
        throw SharedError(
            fmt::format("step {}: the box has shrunk, and {}; start with a larger system", step(), *problem));
}

void Simulation::saveForRepeat()
{
    saved_.positions.resize(home().count());
    saved_.velocities.resize(home().count());
    copy(home().stream(), "search: save the state", saved_.positions, home().positions());
    copy(home().stream(), "search: save the state", saved_.velocities, home().velocities());
    saved_.rest = stateWithoutAtoms();
    saved_.rest.sections.merge(engine_.saveMethods());
}

RunState Simulation::stateWithoutAtoms() const
{
    RunState state{.step = step(), .box = box()};
    coupling_.save(state);
    return state;
}

void Simulation::repeatIfMarginWasExceeded()
{
    while (mayExceedMargin() && engine_.ranks().sum(std::int64_t(engine_.forces().marginWasExceeded())) > 0) {
        stepMonitor_.check(step());
        repeatWithWiderMargin();
    }
}

void Simulation::repeatWithWiderMargin()
{
    const std::int64_t reached = step();
    if (!std::exchange(saved_.wasEverRepeated, true))
        stepMonitor_.note(
            step(), "an atom has outrun its rank's part of the PME mesh. The steps since the last search are "
                    "done again on a wider part, now and whenever that happens; a shorter -nstlist would avoid it");
    HomeAtoms& atoms = engine_.domain().atoms;
    copy(atoms.stream(), "search: restore the state", atoms.positions(), saved_.positions);
    copy(atoms.stream(), "search: restore the state", atoms.velocities(), saved_.velocities);
    goBackTo(saved_.rest);
    engine_.restoreMethods(saved_.rest.sections);
    saved_.marginFactor *= 2;
    while (step() < reached) repeatStep();
}

void Simulation::goBackTo(const RunState& state)
{
    engine_.setStep(state.step);
    engine_.setBox(state.box);
    coupling_.restore(state);
    mustSearch_ = true;
    followsStep_ = false;
}

void Simulation::repeatStep()
{
    if (searchesNext()) prepareSearch();
    perform(workFor({}));
}

std::vector<RunState> Simulation::retrace(std::int64_t lastStep, int count)
{
    const std::int64_t firstWanted = lastStep - count + 1;
    const RecentStates::Copy* const start = recent_.nearest(firstWanted);
    if (!start || !start->rest) return {};
    engine_.forces().joinStreams();
    engine_.domain().atoms.assign(start->atoms(home().stream()));
    engine_.domain().faults.clear();
    for (Method* const method : engine_.methods()) method->forgetPositions();
    findings_.reset();
    goBackTo(*start->rest);

    std::vector<RunState> frames;
    try {
        for (;; repeatStep()) {
            if (step() >= firstWanted) frames.push_back({step(), box(), home().gather(home().positions())});
            if (step() >= lastStep) return frames;
        }
    } catch (const SharedError&) {
        return frames; // it has gone wrong a little sooner this time
    }
}

RunState Simulation::state()
{
    if (!stepMonitor_.hasBlownUp()) {
        repeatIfMarginWasExceeded();
        stepMonitor_.check(step());
        engine_.checkFaults();
        coupling_.catchUp();
    }
    RunState state = engine_.state();
    coupling_.save(state);
    return state;
}

void Simulation::replaceState(const System& system, RunState state)
{
    HALITE_ASSERT(state.step == step());
    coupling_.restore(state);
    state.sections.clear();
    engine_.setState(system, state);
    findings_.reset();
    recent_.clear();
    mustSearch_ = true;
    followsStep_ = false;
    checkBox();
}

void Simulation::finishWork()
{
    repeatIfMarginWasExceeded();
    stepMonitor_.check(step());
    engine_.checkFaults();
    engine_.waitForStreams();
}

} // namespace halite
