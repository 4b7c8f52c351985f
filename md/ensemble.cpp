#include "md/ensemble.hpp"

#include "core/units.hpp"
#include "physics/coupling.hpp"
#include "physics/dispersion_correction.hpp"

namespace halite {
namespace {

double temperatureOf(double kineticEnergy, double degreesOfFreedom)
{
    return degreesOfFreedom > 0 ? 2 * kineticEnergy / (degreesOfFreedom * boltzmann) : 0;
}

} // namespace

Ensemble::Ensemble(const Model& model)
    : settings_(model.settings), dispersionVirialTimesVolume_(DispersionTail(model).virial(1).xx)
{
}

Coupling Ensemble::couplingAt(std::int64_t step) const
{
    return {.thermostat =
                settings_.thermostat.kind != ThermostatKind::none && isDue(step, settings_.thermostat.interval),
            .barostat = settings_.barostat.kind != BarostatKind::none && isDue(step, settings_.barostat.interval),
            .comRemoval = isDue(step, settings_.comRemovalInterval)};
}

Observables Ensemble::observe(const ForceSums& forces, const MotionSums& motion, const Box& box) const
{
    Observables seen{.forces = forces};
    seen.forces.virial += motion.constraintVirial;
    Tensor kinetic{};
    double freedom = 0;
    for (std::size_t g = 0; g < motion.after.size(); g++) {
        const Tensor own = 0.5 * (motion.before[g].energy + motion.after[g].energy);
        seen.groupTemperatures.push_back(temperatureOf(own.trace(), settings_.thermostat.groups[g].degreesOfFreedom));
        kinetic += own;
        freedom += settings_.thermostat.groups[g].degreesOfFreedom;
        seen.mass += motion.after[g].mass;
    }
    const double toPressure = 2 * barPerPressureUnit / box.volume();
    seen.kineticEnergy = kinetic.trace();
    seen.temperature = temperatureOf(seen.kineticEnergy, freedom);
    seen.conservedEnergy = forces.potential() + seen.kineticEnergy + bathEnergy_;
    seen.dispersionPressure = -toPressure * dispersionVirialTimesVolume_ / box.volume();
    seen.pressure = toPressure * (kinetic + -1.0 * seen.forces.virial);
    return seen;
}

Rescaling Ensemble::couple(Coupling coupling, std::int64_t step, const std::vector<KineticSums>& kinetic,
                           const Tensor& pressure, double volume)
{
    Rescaling rescaling{.factors = std::vector<float>(kinetic.size(), 1)};
    if (coupling.comRemoval) {
        KineticSums all;
        for (const KineticSums& group : kinetic) all.momentum += group.momentum, all.mass += group.mass;
        rescaling.drift = ((1 / all.mass) * all.momentum).as<float>();
    }
    for (std::size_t g = 0; coupling.thermostat && g < kinetic.size(); g++) {
        const double energy = kinetic[g].energy.trace();
        rescaling.factors[g] = float(vRescaleFactor(settings_.thermostat.groups[g], energy,
                                                    settings_.thermostat.interval * settings_.timeStep,
                                                    RandomStream(settings_.seed, RandomPurpose::thermostat, step, g)));
        bathEnergy_ -= (double(rescaling.factors[g]) * rescaling.factors[g] - 1) * energy;
    }
    if (coupling.barostat) {
        rescaling.stretch =
            cRescaleFactors(settings_.barostat, pressure, volume, settings_.barostat.interval * settings_.timeStep,
                            RandomStream(settings_.seed, RandomPurpose::barostat, step))
                .as<float>();
        const Vec3d strain = rescaling.stretch.as<double>() - Vec3d{1, 1, 1};
        bathEnergy_ += dot(strain, {pressure.xx, pressure.yy, pressure.zz}) * volume / barPerPressureUnit;
    }
    return rescaling;
}

} // namespace halite
