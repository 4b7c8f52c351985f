#include "physics/coupling.hpp"

#include "core/units.hpp"

namespace halite {

double vRescaleFactor(const TemperatureGroup& group, double kineticEnergy, double elapsed, RandomStream random)
{
    if (group.time < 0 || group.degreesOfFreedom <= 0 || kineticEnergy <= 0) return 1;
    const double memory = group.time > 0 ? std::exp(-elapsed / group.time) : 0;
    const double noise = (1 - memory) * boltzmann * group.temperature / (2 * kineticEnergy);
    const double along = std::sqrt(memory) + std::sqrt(noise) * random.normal();
    return std::sqrt(along * along + noise * random.chiSquared(group.degreesOfFreedom - 1));
}

Vec3d cRescaleFactors(const BarostatSettings& barostat, const Tensor& pressure, double volume, double elapsed,
                      RandomStream random)
{
    // Axes that are tied together take their share of the change in ln V, and scale alike.
    const auto factor = [&](int axis, int tiedAxes, double actual) {
        const double mobility = barostat.compressibility[axis] * elapsed / barostat.time * tiedAxes / 3;
        const double variance = 2 * boltzmann * barostat.temperature * barPerPressureUnit * mobility / volume;
        const double strain = mobility * (actual - barostat.pressure[axis]) + std::sqrt(variance) * random.normal();
        return std::exp(strain / tiedAxes);
    };
    if (barostat.shape == BarostatShape::isotropic) {
        const double all = factor(0, 3, pressure.trace() / 3);
        return {all, all, all};
    }
    const double lateral = factor(0, 2, (pressure.xx + pressure.yy) / 2);
    return {lateral, lateral, factor(2, 1, pressure.zz)};
}

} // namespace halite
