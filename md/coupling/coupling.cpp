#include "md/coupling/coupling.hpp"

#include "core/base/units.hpp"
#include "physics/annealing.hpp"
#include "physics/dispersion_correction.hpp"

#include <utility>

namespace halite {
namespace {

double kineticTemperature(double kineticEnergy, double degreesOfFreedom)
{
    return degreesOfFreedom > 0 ? 2 * kineticEnergy / (degreesOfFreedom * boltzmann) : 0;
}

} // namespace

Ensemble::Ensemble(const Model& model, std::vector<AtomClass> classes, CouplingState state)
    : settings_(model.settings), classes_(std::move(classes)),
      dispersionVirialTimesVolume_(DispersionTail(model).virial(1).xx), state_(std::move(state)),
      appliedScales_(settings_.thermostat.groups.size(), 1)
{
    state_.thermostats.resize(settings_.thermostat.groups.size());
}

TemperatureGroup Ensemble::groupAt(std::size_t group, std::int64_t step) const
{
    const TemperatureGroup& given = settings_.thermostat.groups[group];
    return {{}, given.degreesOfFreedom, referenceTemperature(given, settings_.timeAt(step)), given.time};
}

Coupling Ensemble::couplingAt(std::int64_t step) const
{
    return {.thermostat =
                settings_.thermostat.kind != ThermostatKind::none && isDue(step, settings_.thermostat.interval),
            .barostat = settings_.barostat.kind != BarostatKind::none && isDue(step, settings_.barostat.interval),
            .comRemoval = isDue(step, settings_.comRemovalInterval)};
}

std::vector<Tensor> Ensemble::byTemperatureGroup(const std::vector<KineticSums>& kinetic) const
{
    std::vector<Tensor> energies(settings_.thermostat.groups.size());
    for (std::size_t c = 0; c < classes_.size(); c++) energies[classes_[c].temperatureGroup] += kinetic[c].energy;
    return energies;
}

Observables Ensemble::observe(std::int64_t step, const ForceSums& forces, const MotionSums& motion,
                              const Box& box) const
{
    Observables seen{.forces = forces,
                     .boxVelocity = state_.boxVelocity,
                     .constraintError = motion.constraintErrors.relativeRms(),
                     .velocityScales = appliedScales_};
    seen.forces.virial += motion.constraintVirial;
    const std::vector<Tensor> before =
        lacksEarlierKineticEnergy() ? byTemperatureGroup(motion.before) : state_.kineticEnergies;
    const std::vector<Tensor> after = byTemperatureGroup(motion.after);
    Tensor kinetic{};
    double freedom = 0;
    for (std::size_t g = 0; g < after.size(); g++) {
        const Tensor own = 0.5 * (before[g] + after[g]);
        seen.groupTemperatures.push_back(
            kineticTemperature(own.trace(), settings_.thermostat.groups[g].degreesOfFreedom));
        kinetic += own;
        freedom += settings_.thermostat.groups[g].degreesOfFreedom;
    }
    for (const KineticSums& sums : motion.after) seen.mass += sums.mass;
    const double toPressure = 2 * barPerPressureUnit / box.volume();
    seen.kineticEnergy = kinetic.trace();
    seen.temperature = kineticTemperature(seen.kineticEnergy, freedom);
    seen.conservedEnergy = forces.potential() + seen.kineticEnergy + state_.bathEnergy + extendedEnergy(step, box);
    seen.dispersionPressure = -toPressure * dispersionVirialTimesVolume_ / box.volume();
    seen.pressure = toPressure * (kinetic - seen.forces.virial);
    return seen;
}

double Ensemble::temperatureOf(const std::vector<KineticSums>& kinetic) const
{
    double energy = 0, freedom = 0;
    for (const KineticSums& sums : kinetic) energy += sums.energy.trace();
    for (const TemperatureGroup& group : settings_.thermostat.groups) freedom += group.degreesOfFreedom;
    return kineticTemperature(energy, freedom);
}

/// That of the baths which have variables of their own.
double Ensemble::extendedEnergy(std::int64_t step, const Box& box) const
{
    double energy = 0;
    for (std::size_t g = 0; g < state_.thermostats.size(); g++)
        energy += noseHooverEnergy(state_.thermostats[g], groupAt(g, step));
    if (settings_.barostat.kind == BarostatKind::parrinelloRahman)
        energy += parrinelloRahmanEnergy(settings_.barostat, box, state_.boxVelocity);
    return energy;
}

Box Ensemble::strainOfNextStep(const Box& box) const
{
    const BarostatSettings& barostat = settings_.barostat;
    return state_.boxMoves ? barostat.interval * settings_.timeStep * strainRate(barostat, box, state_.boxVelocity)
                           : Box{};
}

bool Ensemble::isIdle() const
{
    const auto scales = [](const ThermostatState& bath) { return bath.scaleBefore != 1 || bath.scaleAfter != 1; };
    return !state_.boxMoves && std::ranges::none_of(state_.thermostats, scales);
}

std::vector<Drag> Ensemble::takeDrag(const Box& box)
{
    std::ranges::transform(state_.thermostats, appliedScales_.begin(), &ThermostatState::scaleBefore);
    if (isIdle()) return {};
    std::vector<Drag> drag;
    for (const AtomClass& atoms : classes_) {
        const ThermostatState& bath = state_.thermostats[atoms.temperatureGroup];
        drag.push_back(
            {(bath.scaleBefore * identity + -1 * strainOfNextStep(box)).as<float>(), float(bath.scaleAfter)});
    }
    for (ThermostatState& bath : state_.thermostats) bath.scaleBefore = bath.scaleAfter = 1;
    return drag;
}

std::optional<Rescaling> Ensemble::couple(Coupling coupling, std::int64_t step, const std::vector<KineticSums>& kinetic,
                                          const Tensor& pressure, const Box& box)
{
    state_.kineticEnergies = kinetic.empty() ? std::vector<Tensor>() : byTemperatureGroup(kinetic);
    if (!coupling.any() && !state_.boxMoves) return std::nullopt;
    Rescaling rescaling{.stretch = identity + strainOfNextStep(box)};
    state_.boxMoves = false;
    if (coupling.comRemoval) rescaling.drifts = comVelocities(kinetic);
    if (coupling.thermostat) coupleTemperature(step);
    if (coupling.barostat) couplePressure(step, pressure, box, rescaling);
    // The box must follow the positions, which are scaled in float.
    rescaling.stretch = rescaling.stretch.as<float>().as<double>();
    if (!coupling.comRemoval && rescaling.stretch == identity) return std::nullopt;
    return rescaling;
}

Box Ensemble::uprighted(const Box& box)
{
    const Box upright = reduced(box);
    if (upright != box) state_.boxVelocity = upright * inverse(box) * state_.boxVelocity;
    return upright;
}

std::vector<Vec3> Ensemble::comVelocities(const std::vector<KineticSums>& kinetic) const
{
    std::vector<Vec3> velocities(classes_.size());
    for (std::size_t c = 0; c < classes_.size(); c++) {
        KineticSums group;
        for (std::size_t other = 0; other < classes_.size(); other++)
            if (classes_[other].comGroup == classes_[c].comGroup)
                group.momentum += kinetic[other].momentum, group.mass += kinetic[other].mass;
        if (classes_[c].comGroup < settings_.comGroupCount && group.mass > 0)
            velocities[c] = ((1 / group.mass) * group.momentum).as<float>();
    }
    return velocities;
}

void Ensemble::coupleTemperature(std::int64_t step)
{
    const ThermostatSettings& thermostat = settings_.thermostat;
    const double elapsed = thermostat.interval * settings_.timeStep;
    for (std::size_t g = 0; g < state_.thermostats.size(); g++) {
        const TemperatureGroup group = groupAt(g, step + 1);
        const double energy = state_.kineticEnergies[g].trace();
        ThermostatState& bath = state_.thermostats[g];
        if (thermostat.kind == ThermostatKind::noseHoover) {
            // The friction acts on the mean of the old and the new velocity.
            advanceNoseHoover(bath, group, energy, elapsed);
            bath.scaleBefore = 1 - bath.friction * elapsed / 2, bath.scaleAfter = 1 / (1 + bath.friction * elapsed / 2);
            continue;
        }
        bath.scaleBefore =
            float(thermostat.kind == ThermostatKind::berendsen
                      ? berendsenFactor(group, energy, elapsed)
                      : vRescaleFactor(group, energy, elapsed,
                                       RandomStream(settings_.seed, RandomPurpose::thermostat, step, g)));
        state_.bathEnergy -= (bath.scaleBefore * bath.scaleBefore - 1) * energy;
    }
}

void Ensemble::couplePressure(std::int64_t step, const Tensor& pressure, const Box& box, Rescaling& rescaling)
{
    BarostatSettings barostat = settings_.barostat;
    const double elapsed = barostat.interval * settings_.timeStep;
    if (barostat.kind == BarostatKind::parrinelloRahman) {
        state_.boxVelocity = state_.boxVelocity + elapsed * parrinelloRahmanAcceleration(barostat, pressure, box);
        state_.boxMoves = true;
        return;
    }
    if (barostat.followsAnnealing && !settings_.thermostat.groups.front().annealing.empty())
        barostat.temperature = groupAt(0, step).temperature;
    rescaling.slowsAtoms = barostat.kind == BarostatKind::cRescale;
    rescaling.stretch = rescaling.slowsAtoms
                            ? cRescaleStretch(barostat, pressure, box.volume(), elapsed,
                                              RandomStream(settings_.seed, RandomPurpose::barostat, step))
                            : berendsenStretch(barostat, pressure, elapsed);
    // Where velocities are not scaled, their share of the pressure does no work.
    Tensor stress = (box.volume() / barPerPressureUnit) * pressure;
    for (const Tensor& kinetic : state_.kineticEnergies) stress += (rescaling.slowsAtoms ? 0.0 : -2.0) * kinetic;
    const Box strain = rescaling.stretch.as<float>().as<double>() + -1 * identity;
    state_.bathEnergy += dot(strain.diagonal(), stress.diagonal()) + strain.b.x * stress.xy + strain.c.x * stress.xz +
                         strain.c.y * stress.yz;
}

} // namespace halite
