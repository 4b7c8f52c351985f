#include "md/simulation.hpp"

#include "core/error.hpp"
#include "md/share_out.hpp"

#include <algorithm>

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
      integrator_(model_, plan_.survey.classes, domain_, clock_), replays_(paysToReplay())
{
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
    forces_.compute({searches, observes ? Output::forcesAndSums : Output::forces, reports, &clock_}, box_);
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
    plainStep_.forget();
    hasSearched_ = true;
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
    double faults = motion.fault.cause;
    {
        const ScopedTimer timer(streams_.local().device().timings(), "MPI: sums");
        ranks_.sumAll(motion.before, motion.after, motion.constraintVirial, motion.constraintErrors, forces,
                      groupEnergies, faults);
    }
    if (faults > 0) stopOnFault(motion.fault);
    Observables seen = observes ? ensemble_.observe(step(), forces, motion, box_) : Observables{};
    if (!std::isfinite(seen.conservedEnergy)) blowUp(fmt::format("step {}: the energy is not finite", step()));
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
    stopOnFault(integrator_.fault());
    forces_.checkMesh();
}

void Simulation::stopOnFault(const Fault& own)
{
    const ScopedTimer timer(streams_.local().device().timings(), "MPI: sums");
    if (ranks_.sum(std::int64_t(own.cause)) == 0) return;
    const std::vector<Fault> all = ranks_.gather(std::span(&own, own.cause == Fault::none ? 0 : 1), true);
    const Fault first = std::ranges::min(all, {}, &Fault::step);
    blowUp(fmt::format("step {}: {} {}", first.step, model_.topology.describeAtom(first.atom), wordsFor(first.cause)));
}

void Simulation::blowUp(const std::string& what)
{
    hasBlownUp_ = true;
    throw BlowUp(what + ". The system is blowing up; the usual causes are atoms that overlap, which minimisation "
                        "cures, and a time step that is too long");
}

RunState Simulation::state()
{
    if (!hasBlownUp_) checkSteps();
    return {step(), box_, home().gather(home().positions()), home().gather(home().velocities()), ensemble_.state()};
}

void Simulation::finishWork()
{
    checkSteps();
    streams_.local().synchronize(), streams_.nonLocal().synchronize();
}

} // namespace halite
