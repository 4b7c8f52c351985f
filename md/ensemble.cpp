#include "md/ensemble.hpp"

#include "core/units.hpp"
#include "physics/dispersion_correction.hpp"

namespace halite {
namespace {

constexpr Vec3d ones{1, 1, 1};

double temperatureOf(double kineticEnergy, double degreesOfFreedom)
{
    return degreesOfFreedom > 0 ? 2 * kineticEnergy / (degreesOfFreedom * boltzmann) : 0;
}

} // namespace

Ensemble::Ensemble(const Model& model, std::vector<CouplingClass> classes)
    : settings_(model.settings), classes_(std::move(classes)),
      dispersionVirialTimesVolume_(DispersionTail(model).virial(1).xx), noseHoover_(settings_.thermostat.groups.size()),
      strainRate_(settings_.barostat.strainRate)
{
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

Observables Ensemble::observe(const ForceSums& forces, const MotionSums& motion, const Box& box) const
{
    Observables seen{.forces = forces};
    seen.forces.virial += motion.constraintVirial;
    const std::vector<Tensor> before = byTemperatureGroup(motion.before), after = byTemperatureGroup(motion.after);
    Tensor kinetic{};
    double freedom = 0;
    for (std::size_t g = 0; g < after.size(); g++) {
        const Tensor own = 0.5 * (before[g] + after[g]);
        seen.groupTemperatures.push_back(temperatureOf(own.trace(), settings_.thermostat.groups[g].degreesOfFreedom));
        kinetic += own;
        freedom += settings_.thermostat.groups[g].degreesOfFreedom;
    }
    for (const KineticSums& sums : motion.after) seen.mass += sums.mass;
    const double toPressure = 2 * barPerPressureUnit / box.volume();
    seen.kineticEnergy = kinetic.trace();
    seen.temperature = temperatureOf(seen.kineticEnergy, freedom);
    seen.conservedEnergy = forces.potential() + seen.kineticEnergy + bathEnergy_ + extendedEnergy(box);
    seen.dispersionPressure = -toPressure * dispersionVirialTimesVolume_ / box.volume();
    seen.pressure = toPressure * (kinetic + -1.0 * seen.forces.virial);
    return seen;
}

/// That of the baths which have variables of their own.
double Ensemble::extendedEnergy(const Box& box) const
{
    double energy = 0;
    for (std::size_t g = 0; g < noseHoover_.size(); g++)
        energy += noseHoover_[g].energy(settings_.thermostat.groups[g]);
    if (settings_.barostat.kind == BarostatKind::parrinelloRahman)
        energy += parrinelloRahmanEnergy(settings_.barostat, box, strainRate_);
    return energy;
}

std::optional<Rescaling> Ensemble::couple(Coupling coupling, std::int64_t step, const std::vector<KineticSums>& kinetic,
                                          const Tensor& pressure, const Box& box)
{
    if (!coupling.any() && !nextStretch_) return std::nullopt;
    Rescaling rescaling{.drifts = coupling.comRemoval ? comVelocities(kinetic) : std::vector<Vec3>(classes_.size()),
                        .stretch = std::exchange(nextStretch_, std::nullopt).value_or(ones).as<float>()};
    if (coupling.thermostat) coupleTemperature(step, kinetic);
    if (coupling.barostat) couplePressure(step, kinetic, pressure, box, rescaling);
    if (!coupling.comRemoval && rescaling.stretch == ones.as<float>()) return std::nullopt;
    return rescaling;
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

void Ensemble::coupleTemperature(std::int64_t step, const std::vector<KineticSums>& kinetic)
{
    const ThermostatSettings& thermostat = settings_.thermostat;
    const double elapsed = thermostat.interval * settings_.timeStep;
    const std::vector<Tensor> energies = byTemperatureGroup(kinetic);
    std::vector<Drag> byGroup;
    for (std::size_t g = 0; g < energies.size(); g++) {
        const TemperatureGroup& group = thermostat.groups[g];
        const double energy = energies[g].trace();
        if (thermostat.kind == ThermostatKind::noseHoover) {
            // The friction acts on the mean of the old and the new velocity.
            const double half = noseHoover_[g].advance(group, energy, elapsed) * elapsed / 2;
            byGroup.push_back({((1 - half) * ones).as<float>(), float(1 / (1 + half))});
            continue;
        }
        const auto factor =
            float(thermostat.kind == ThermostatKind::berendsen
                      ? berendsenFactor(group, energy, elapsed)
                      : vRescaleFactor(group, energy, elapsed,
                                       RandomStream(settings_.seed, RandomPurpose::thermostat, step, g)));
        bathEnergy_ -= (double(factor) * factor - 1) * energy;
        byGroup.push_back({{factor, factor, factor}});
    }
    for (const CouplingClass& atoms : classes_) drag_.push_back(byGroup[atoms.temperatureGroup]);
}

void Ensemble::couplePressure(std::int64_t step, const std::vector<KineticSums>& kinetic, const Tensor& pressure,
                              const Box& box, Rescaling& rescaling)
{
    const BarostatSettings& barostat = settings_.barostat;
    const double elapsed = barostat.interval * settings_.timeStep;
    if (barostat.kind == BarostatKind::parrinelloRahman) {
        strainRate_ += elapsed * parrinelloRahmanAcceleration(barostat, pressure, box);
        nextStretch_ = ones + elapsed * strainRate_;
        drag_.resize(classes_.size());
        for (Drag& drag : drag_) drag.before -= (elapsed * strainRate_).as<float>();
        // It is the box vectors' velocity that carries on, and they are about to change.
        for (int d = 0; d < 3; d++) strainRate_[d] /= 1 + elapsed * strainRate_[d];
        return;
    }
    const bool isStochastic = barostat.kind == BarostatKind::cRescale;
    rescaling.stretch = (isStochastic ? cRescaleFactors(barostat, pressure, box.volume(), elapsed,
                                                        RandomStream(settings_.seed, RandomPurpose::barostat, step))
                                      : berendsenFactors(barostat, pressure, elapsed))
                            .as<float>();
    rescaling.slowsAtoms = isStochastic;
    // Where velocities are not scaled, their share of the pressure does no work.
    const Vec3d strain = rescaling.stretch.as<double>() - ones;
    Tensor stress = (box.volume() / barPerPressureUnit) * pressure;
    for (const KineticSums& sums : kinetic) stress += (isStochastic ? 0.0 : -2.0) * sums.energy;
    bathEnergy_ += dot(strain, {stress.xx, stress.yy, stress.zz});
}

} // namespace halite
