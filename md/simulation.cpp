#include "md/simulation.hpp"

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "md/share_out.hpp"

#include <algorithm>
#include <utility>

namespace halite {
namespace {

const char* wordsFor(int cause)
{
    if (cause == Fault::forceNotFinite) return "feels a force that is not finite";
    return cause == Fault::tooFast ? "would move more than 1 nm" : "has moved too far for its constraints to be met";
}

} // namespace

Simulation::Simulation(const System& system, const RunPlan& plan, const Resources& resources)
    : Simulation(system, plan, resources, plan.startOf(system))
{
    if (!model_.settings.continuation) prepareStart();
    // A thermostat that is due in the very first update looks at the velocities of the start.
    if (ensemble_.couplingAt(step() - 1).thermostat)
        ensemble_.couple({.thermostat = true}, step() - 1, kineticNow(), {}, box_);
}

Simulation::Simulation(const System& system, RunPlan plan, const Resources& resources, const RunState& state)
    : model_(system.model), plan_(std::move(plan)), ranks_(resources.ranks), streams_(resources), box_(state.box),
      clock_(streams_.update(), state.step), plainStep_(streams_.update()),
      domain_(model_, plan_, streams_.stateRoutes(), streams_.state(), shareOut(system, state, plan_, ranks_)),
      forces_(model_, plan_, streams_, domain_), monitor_(plan_, domain_.atoms, forces_),
      ensemble_(model_, plan_.survey.classes, state.coupling),
      integrator_(model_, plan_.survey.classes, domain_, clock_), replays_(paysToReplay()),
      saved_{{streams_.state().device(), "saved positions"}, {streams_.state().device(), "saved velocities"}}
{
    if (plan_.listConditions) replanner_.emplace(model_, plan_, domain_.atoms);
    checkBox();
}

/// The host must have no part in the step. A search or a new box needs a new recording, which costs a few launches.
bool Simulation::paysToReplay()
{
    constexpr int fewestSteps = 5;
    const Settings& settings = model_.settings;
    const bool needsHost = streams_.state().device().isCpu() || !streams_.routes().needNoHost();
    return !needsHost && plan_.list.searchInterval >= fewestSteps &&
           (settings.barostat.kind == BarostatKind::none || settings.barostat.interval >= fewestSteps);
}

void Simulation::prepareStart()
{
    domain_.repartition(box_);
    integrator_.constrainStart(box_);
    domain_.sites.place(box_);
    if (model_.settings.comRemovalInterval > 0) integrator_.rescale({.drifts = ensemble_.comVelocities(kineticNow())});
}

std::vector<KineticSums> Simulation::kineticNow()
{
    integrator_.sumKineticEnergy(Integrator::Moment::afterUpdate);
    MotionSums motion = integrator_.collect();
    ranks_.sumAll(motion.after);
    return motion.after;
}

StepResult Simulation::advance(const StepRequest& request)
{
    const ProfilerRange range("step");
    const Settings& settings = model_.settings;
    const Coupling coupling = ensemble_.couplingAt(step());
    const bool reports = request.energies || isDue(step(), settings.output.energyCalculation);
    if (reports || request.wantsAtoms() || searchesNext()) repeatIfMeshWasLeft();
    const bool observes = reports || coupling.barostat;

    const bool searches = searchesNext();
    const bool isPlain = !searches && !observes && !coupling.any() && !request.wantsAtoms() && ensemble_.isIdle();
    if (replays_ && isPlain) {
        replayPlainStep();
        return {step() - 1, settings.timeAt(step() - 1), box_};
    }
    clock_.countOnDevice(false);
    if (searches) search();
    StepResult result{step(), settings.timeAt(step()), box_};
    const double bondedReach = forces_.bondedReach();
    forces_.compute({searches, observes ? Output::forcesAndSums : Output::forces, reports, &clock_}, box_);
    if (forces_.bondedReach() > bondedReach)
        note(fmt::format("the halo is widened to {:.2f} nm for a bonded term", forces_.bondedReach()));
    gatherFrame(request, result);
    if (observes && ensemble_.lacksEarlierKineticEnergy())
        integrator_.sumKineticEnergy(Integrator::Moment::beforeUpdate);
    integrator_.advance(forces_.forces(), ensemble_.takeDrag(box_), box_, observes);
    if (observes || coupling.any())
        result.observables = sumAndCouple(coupling, observes, reports);
    else
        rescale(ensemble_.couple(coupling, step(), {}, {}, box_));
    domain_.sites.place(box_);
    clock_.advance();
    result.notes = std::exchange(notes_, {});
    return result;
}

void Simulation::replayPlainStep()
{
    if (!clock_.countsOnDevice()) forces_.joinStreams(); // a replay knows nothing of the last step's other streams
    clock_.countOnDevice(true);
    if (!plainStep_.isRecorded())
        plainStep_.record([this, box = box_] {
            forces_.compute({.searches = false, .clock = &clock_}, box);
            integrator_.advance(forces_.forces(), {}, box, false);
            domain_.sites.place(box);
            forces_.joinStreams();
        });
    plainStep_.play();
    ensemble_.couple({}, step(), {}, {}, box_); // it forgets the last kinetic energy
    clock_.advance();
}

void Simulation::search()
{
    const ProfilerRange range("repartition");
    checkSteps();
    if (hasSearched_) monitor_.balance(box_);
    if (model_.settings.barostat.shears()) box_ = ensemble_.uprighted(box_);
    domain_.repartition(box_);
    if (replanner_)
        if (const auto change = replanner_->update(plan_, box_)) note(*change);
    if (step() != saved_.step) saved_.marginFactor = 1;
    forces_.setPlan(plan_.list, plan_.reach, saved_.marginFactor * plan_.pme.margin);
    if (ranks_.size() > 1 && model_.settings.interactions.hasMesh()) saveForRepeat();
    plainStep_.forget();
    hasSearched_ = true;
    mustSearch_ = false;
}

void Simulation::saveForRepeat()
{
    saved_.positions.resize(home().count());
    saved_.velocities.resize(home().count());
    copy(streams_.state(), "search: save the state", saved_.positions, home().positions());
    copy(streams_.state(), "search: save the state", saved_.velocities, home().velocities());
    saved_.step = step();
    saved_.box = box_;
    saved_.coupling = ensemble_.state();
}

void Simulation::repeatIfMeshWasLeft()
{
    const std::int64_t reached = step();
    while (!forces_.meshHeld()) {
        checkSteps();
        if (!std::exchange(hasRepeated_, true))
            note("an atom has outrun its rank's part of the PME mesh. The steps since the last search are done again "
                 "on a wider part, now and whenever that happens; a shorter -nstlist would avoid it");
        copy(streams_.state(), "search: restore the state", domain_.atoms.positions(), saved_.positions);
        copy(streams_.state(), "search: restore the state", domain_.atoms.velocities(), saved_.velocities);
        clock_.goBackTo(saved_.step);
        box_ = saved_.box;
        ensemble_.setState(saved_.coupling);
        saved_.marginFactor *= 2;
        mustSearch_ = true;
        while (step() < reached) {
            std::vector<std::string> notes = advance().notes;
            notes_.insert(notes_.end(), notes.begin(), notes.end());
        }
    }
}

void Simulation::note(std::string_view text)
{
    notes_.push_back(fmt::format("Note: step {}: {}.", step(), text));
}

void Simulation::gatherFrame(const StepRequest& request, StepResult& result)
{
    if (!request.wantsAtoms()) return;
    checkSteps();
    const ScopedTimer timer(streams_.local().device().timings(), "gather a frame");
    if (request.positions) result.positions = home().gather(home().positions());
    if (request.velocities) result.velocities = home().gather(home().velocities());
    if (request.forces) result.forces = home().gather(forces_.forces());
}

std::optional<Observables> Simulation::sumAndCouple(Coupling coupling, bool observes, bool reports)
{
    integrator_.sumKineticEnergy(Integrator::Moment::afterUpdate);
    if (reports && hasLincs(model_.topology)) integrator_.sumConstraintErrors(box_);
    MotionSums motion = integrator_.collect();
    ForceSums forces = observes ? forces_.collectSums(box_) : ForceSums{};
    auto groupEnergies = reports ? forces_.collectGroupEnergies() : std::vector<GroupPairEnergies>();
    double faults = motion.fault.isEmpty() ? 0 : 1;
    {
        const ScopedTimer timer(streams_.local().device().timings(), "MPI: sums");
        ranks_.sumAll(motion.before, motion.after, motion.constraintVirial, motion.constraintErrors, forces,
                      groupEnergies, faults);
    }
    if (faults > 0) handleFaults(motion.fault);
    Observables seen = observes ? ensemble_.observe(step(), forces, motion, box_) : Observables{};
    if (!std::isfinite(seen.conservedEnergy)) blowUp(fmt::format("step {}: the energy is not finite", step()));
    if (replanner_ && !replanner_->covers(ensemble_.temperatureOf(motion.after))) mustSearch_ = true;
    rescale(ensemble_.couple(coupling, step(), motion.after, seen.pressure, box_));
    seen.groupEnergies = std::move(groupEnergies);
    return reports ? std::optional(std::move(seen)) : std::nullopt;
}

void Simulation::rescale(const std::optional<Rescaling>& rescaling)
{
    if (!rescaling) return;
    const Box change = rescaling->stretch + -1 * identity;
    if (const double size = std::sqrt(norm2(change.a) + norm2(change.b) + norm2(change.c)); !(size < 0.2))
        blowUp(fmt::format("step {}: the barostat would strain the box by {:.3g} at once", step(), size));
    if (rescaling->stretch != identity) plainStep_.forget();
    box_ = box_ * rescaling->stretch;
    integrator_.rescale(*rescaling);
    checkBox();
}

void Simulation::checkBox() const
{
    if (const auto problem = outgrown(plan_, model_.settings.interactions, box_))
        throw SharedError(
            fmt::format("step {}: the box has shrunk, and {}; start with a larger system", step(), *problem));
}

void Simulation::checkSteps()
{
    handleFaults(integrator_.fault());
}

void Simulation::handleFaults(const Fault& own)
{
    const ScopedTimer timer(streams_.local().device().timings(), "MPI: sums");
    if (ranks_.sum(std::int64_t(!own.isEmpty())) == 0) return;
    std::vector<Fault> all = ranks_.gather(std::span(&own, 1), true);
    const Fault worst = std::ranges::max(all, {}, [](const Fault& fault) { return fault.rotation.bits; });
    std::erase_if(all, [](const Fault& fault) { return fault.cause == Fault::none; });
    if (all.empty()) {
        warnOfRotation(worst.rotation);
        integrator_.clearFault();
        return;
    }
    const Fault first = std::ranges::min(all, {}, &Fault::step);
    blowUp(fmt::format("step {}: {} {}", first.step, model_.topology.describeAtom(first.atom), wordsFor(first.cause)));
}

void Simulation::warnOfRotation(const PackedMaximum& rotation)
{
    constexpr int mostWarnings = 20;
    if (++rotationWarnings_ > mostWarnings) return;
    const double degrees = std::asin(std::sqrt(rotation.value())) / radiansPerDegree;
    notes_.push_back(fmt::format("LINCS WARNING: by step {}, a constraint of {} has turned {:.0f} degrees in one step, "
                                 "which is more than lincs-warnangle = {:g}. The time step may be too long.{}",
                                 step(), model_.topology.describeAtom(rotation.atom()), degrees,
                                 model_.settings.lincsWarnAngle,
                                 rotationWarnings_ == mostWarnings ? " No more of these are reported." : ""));
}

void Simulation::blowUp(const std::string& what)
{
    hasBlownUp_ = true;
    throw BlowUp(what + ". The system is blowing up; the usual causes are atoms that overlap, which minimisation "
                        "cures, and a time step that is too long");
}

RunState Simulation::state()
{
    if (!hasBlownUp_) {
        repeatIfMeshWasLeft();
        checkSteps();
    }
    return {step(), box_, home().gather(home().positions()), home().gather(home().velocities()), ensemble_.state()};
}

void Simulation::finishWork()
{
    repeatIfMeshWasLeft();
    checkSteps();
    streams_.local().synchronize(), streams_.nonLocal().synchronize();
}

} // namespace halite
