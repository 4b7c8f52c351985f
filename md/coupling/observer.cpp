#include "md/coupling/observer.hpp"

#include "core/base/units.hpp"
#include "physics/dispersion_correction.hpp"
#include "physics/end_states.hpp"

#include <numeric>

namespace halite {
namespace {

double kineticTemperature(double kineticEnergy, double degreesOfFreedom)
{
    return degreesOfFreedom > 0 ? 2 * kineticEnergy / (degreesOfFreedom * boltzmann) : 0;
}

Tensor totalOf(const std::vector<Tensor>& tensors)
{
    return std::accumulate(tensors.begin(), tensors.end(), Tensor{});
}

double cosineAmplitude(const std::vector<KineticSums>& kinetic, const std::vector<FlowSums>& flow)
{
    double mass = 0, overlap = 0;
    for (std::size_t c = 0; c < flow.size(); c++) {
        mass += kinetic[c].mass;
        overlap += flow[c].mixed.xx;
    }
    return 2 * overlap / mass;
}

} // namespace

Observer::Observer(Engine& engine, MotionSums& sums, StepMonitor& monitor)
    : engine_(engine), groups_(engine.model().settings.thermostat.groups), sums_(sums), monitor_(monitor),
      dispersionVirialTimesVolume_{DispersionTail(engine.model()).virial(1).xx,
                                   DispersionTail(withAtomsOfStateB(engine.model())).virial(1).xx},
      hasLincs_(hasLincs(engine.model())), flowAmplitude_(engine.model().settings.driving.deforms() ? 1 : 0)
{
}

std::vector<KineticSums> Observer::measureKineticEnergy()
{
    sums_.addKineticEnergy(MotionSums::Moment::present);
    sums_.copyToHost();
    MotionSums::Totals motion = sums_.collect(false);
    engine_.ranks().sumAll(motion.present, motion.presentFlow);
    leaveOutFlow(motion.present, motion.presentFlow);
    return std::move(motion.present);
}

/// Deform's profile has no natural zero, so the motion of the centre of mass relative to it is left out too.
void Observer::leaveOutFlow(std::vector<KineticSums>& kinetic, const std::vector<FlowSums>& flow) const
{
    double mass = 0;
    Vec3d momentum{};
    for (std::size_t c = 0; c < flow.size(); c++) {
        kinetic[c].energy += flowAmplitude_ * (flowAmplitude_ / 2 * flow[c].square - flow[c].mixed);
        mass += kinetic[c].mass;
        momentum += kinetic[c].momentum - flow[c].momentum;
    }
    const bool wasSummed = mass > 0;
    if (wasSummed && engine_.model().settings.driving.deforms())
        kinetic.front().energy += (-0.5 / mass) * outer(momentum, momentum);
}

void Observer::launchSums(const StepWork& work)
{
    sums_.addKineticEnergy(MotionSums::Moment::present);
    if (work.energies && hasLincs_) sums_.addConstraintErrors();
    sums_.copyToHost();
}

Measurement Observer::measure(const StepWork& work)
{
    Measurement measured{.motion = sums_.collect(work.energies && hasLincs_)};
    auto& [energies, motion] = measured;
    if (work.virial) energies = engine_.collectEnergies(work);
    double faults = motion.fault.isEmpty() ? 0 : 1;
    {
        const ScopedTimer timer(engine_.streams().local().device().timings(), "MPI: sums");
        energies.sumOver(engine_.ranks(), motion.earlier, motion.present, motion.earlierFlow, motion.presentFlow,
                         motion.constraints, motion.constraintErrors, faults);
    }
    if (faults > 0) monitor_.handle(motion.fault, engine_.step());
    leaveOutFlow(motion.earlier, motion.earlierFlow);
    leaveOutFlow(motion.present, motion.presentFlow);
    // As in mdrun, the cosine profile that is left out has the amplitude of the measurement before.
    if (engine_.model().settings.driving.cosineAcceleration != 0)
        flowAmplitude_ = cosineAmplitude(motion.present, motion.presentFlow);
    return measured;
}

std::vector<Tensor> Observer::byTemperatureGroup(const std::vector<KineticSums>& classes) const
{
    std::vector<Tensor> energies(groups_.size());
    for (std::size_t c = 0; c < classes.size(); c++)
        energies[engine_.plan().survey.classes[c].temperatureGroup] += classes[c].energy;
    return energies;
}

Observables Observer::observe(const Measurement& measured, const std::vector<Tensor>& kinetic,
                              double kineticByLambda) const
{
    Observables seen{.forces = measured.energies.sums,
                     .constraintError = measured.motion.constraintErrors.relativeRms(),
                     .flowAmplitude = flowAmplitude_,
                     .groupEnergies = measured.energies.groupEnergies};
    seen.forces.virial += measured.motion.constraints.virial;
    seen.forces.lambda.addLinear(Lambda::bonded, measured.motion.constraints.byLambda);
    seen.forces.lambda.addLinear(Lambda::mass, kineticByLambda);
    seen.kineticEnergy = totalOf(kinetic).trace();
    seen.temperature = temperatureOf(kinetic);
    seen.groupTemperatures.resize(groups_.size());
    for (std::size_t g = 0; g < groups_.size(); g++)
        seen.groupTemperatures[g] = kineticTemperature(kinetic[g].trace(), groups_[g].degreesOfFreedom);
    for (const KineticSums& sums : measured.motion.present) seen.mass += sums.mass;
    const double volume = engine_.box().volume();
    const double toPressure = 2 * barPerPressureUnit / volume;
    const auto [virialA, virialB] = dispersionVirialTimesVolume_;
    seen.dispersionPressure = -toPressure * mixed(virialA, virialB, engine_.lambdas()[Lambda::vdw]) / volume;
    seen.pressure = toPressure * (totalOf(kinetic) - seen.forces.virial);
    return seen;
}

double Observer::temperatureOf(const std::vector<Tensor>& kinetic) const
{
    double freedom = 0;
    for (const TemperatureGroup& group : groups_) freedom += group.degreesOfFreedom;
    return kineticTemperature(totalOf(kinetic).trace(), freedom);
}

} // namespace halite
