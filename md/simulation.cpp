#include "md/simulation.hpp"

#include "core/error.hpp"

#include <algorithm>

namespace halite {
namespace {

constexpr const char* blowUpAdvice = "The system is blowing up; the usual causes are atoms that overlap, which "
                                     "minimisation cures, and a time step that is too long";

const char* wordsFor(int cause)
{
    if (cause == Fault::forceNotFinite) return "feels a force that is not finite";
    return cause == Fault::tooFast ? "would move more than 1 nm" : "has moved too far for its constraints to be met";
}

} // namespace

Simulation::Simulation(const System& system, RunPlan plan, const Resources& resources)
    : model_(system.model), plan_(std::move(plan)), ranks_(resources.ranks), streams_(resources), box_(system.box),
      step_(model_.settings.firstStep),
      home_(ranks_, plan_.domains, streams_.state(), plan_.groups.members(), plan_.share(system, ranks_)),
      forces_(model_, plan_, ranks_, streams_, home_), ensemble_(model_, plan_.couplingClasses),
      integrator_(model_, plan_.groups, plan_.couplingClasses, home_)
{
    if (!model_.settings.continuation) prepareStart();
}

void Simulation::prepareStart()
{
    integrator_.constrainStart(step_);
    if (model_.settings.comRemovalInterval == 0) return;
    integrator_.sumKineticEnergy(Integrator::Moment::afterUpdate);
    couple({.comRemoval = true}, collectMotion().after, {});
}

StepResult Simulation::advance(const StepRequest& request)
{
    const Settings& settings = model_.settings;
    const Coupling coupling = ensemble_.couplingAt(step_);
    const bool reports = request.energies || isDue(step_, settings.output.energyCalculation);
    const bool observes = reports || coupling.barostat, sumsMotion = observes || coupling.any();
    const int listAge = int((step_ - settings.firstStep) % plan_.list.searchInterval);
    StepResult result{step_, settings.timeAtStepZero + double(step_) * settings.timeStep, box_};

    if (listAge == 0) {
        stopOnFault();
        home_.repartition(box_);
    }
    forces_.compute({listAge, observes ? Output::forcesAndSums : Output::forces}, box_);
    gatherFrame(request, result);
    if (observes && lastKinetic_.empty()) integrator_.sumKineticEnergy(Integrator::Moment::beforeUpdate);
    integrator_.advance(forces_.forces(), ensemble_.takeDrag(), step_, observes);

    if (sumsMotion) {
        integrator_.sumKineticEnergy(Integrator::Moment::afterUpdate);
        MotionSums motion = collectMotion();
        if (!lastKinetic_.empty()) motion.before = lastKinetic_;
        Observables seen;
        if (observes) seen = ensemble_.observe(ranks_.sumOfDoubles(forces_.collectSums(box_)), motion, box_);
        if (!std::isfinite(seen.conservedEnergy))
            throw SharedError(fmt::format("step {}: the energy is not finite. {}", step_, blowUpAdvice));
        couple(coupling, motion.after, seen.pressure);
        if (reports) result.observables = std::move(seen);
        lastKinetic_ = motion.after;
    } else {
        couple(coupling, {}, {});
        lastKinetic_.clear();
    }
    step_++;
    return result;
}

void Simulation::gatherFrame(const StepRequest& request, StepResult& result)
{
    if (!request.positions && !request.velocities && !request.forces) return;
    stopOnFault();
    const ScopedTimer timer(streams_.local().device().timings(), "gather a frame");
    if (request.positions) result.positions = home_.gather(home_.positions());
    if (request.velocities) result.velocities = home_.gather(home_.velocities());
    if (request.forces) result.forces = home_.gather(forces_.forces());
}

MotionSums Simulation::collectMotion()
{
    MotionSums motion = integrator_.collect();
    stopOnFault();
    const ScopedTimer timer(streams_.local().device().timings(), "MPI: sums");
    for (std::vector<KineticSums>* groups : {&motion.before, &motion.after})
        for (KineticSums& group : *groups) group = ranks_.sumOfDoubles(group);
    motion.constraintVirial = ranks_.sumOfDoubles(motion.constraintVirial);
    return motion;
}

void Simulation::couple(Coupling coupling, const std::vector<KineticSums>& kinetic, const Tensor& pressure)
{
    const std::optional<Rescaling> rescaling = ensemble_.couple(coupling, step_, kinetic, pressure, box_);
    if (!rescaling) return;
    if (const Vec3d stretch = rescaling->stretch.as<double>(); stretch != Vec3d{1, 1, 1}) {
        if (!(norm(stretch - Vec3d{1, 1, 1}) < 0.2))
            throw SharedError(fmt::format("step {}: the barostat would scale the box by {:.3g} at once. {}", step_,
                                          stretch.z, blowUpAdvice));
        box_ = {scaled(box_.a, stretch), scaled(box_.b, stretch), scaled(box_.c, stretch)};
        if (const auto problem = outgrown(plan_, model_.settings.interactions, box_))
            throw SharedError(
                fmt::format("step {}: the box has shrunk, and {}; start with a larger system", step_, *problem));
    }
    integrator_.rescale(*rescaling);
}

void Simulation::stopOnFault()
{
    const std::optional<Fault> own = integrator_.fault();
    const ScopedTimer timer(streams_.local().device().timings(), "MPI: sums");
    if (ranks_.sum(std::int64_t(own.has_value())) == 0) return;
    const std::vector<Fault> all = ranks_.gather(own ? std::span(&*own, 1) : std::span<const Fault>(), true);
    const Fault first = std::ranges::min(all, {}, &Fault::step);
    throw SharedError(fmt::format("step {}: {} {}. {}", first.step, model_.topology.describeAtom(first.atom),
                                  wordsFor(first.cause), blowUpAdvice));
}

void Simulation::finishWork()
{
    stopOnFault();
    streams_.nonLocal().synchronize();
}

} // namespace halite
