#include "physics/coupling.hpp"

#include "core/units.hpp"

#include <algorithm>
#include <numbers>

namespace halite {
namespace {

constexpr double fourPiSquared = 4 * std::numbers::pi * std::numbers::pi;

/// Averages over the axes that are tied together.
Vec3d tied(BarostatShape shape, const Vec3d& v)
{
    const double lateral = (v.x + v.y) / 2, all = (v.x + v.y + v.z) / 3;
    return shape == BarostatShape::isotropic ? Vec3d{all, all, all} : Vec3d{lateral, lateral, v.z};
}

Vec3d inverseBoxMass(const BarostatSettings& barostat, const Box& box)
{
    return fourPiSquared / (3 * barostat.time * barostat.time * std::max({box.a.x, box.b.y, box.c.z})) *
           barostat.compressibility;
}

} // namespace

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

double berendsenFactor(const TemperatureGroup& group, double kineticEnergy, double elapsed)
{
    if (group.time <= 0 || group.degreesOfFreedom <= 0 || kineticEnergy <= 0) return 1;
    const double wanted = group.degreesOfFreedom * boltzmann * group.temperature / 2;
    constexpr double least = 0.8, most = 1.25; // GROMACS's limits, which spare a cold start a jolt
    return std::sqrt(std::clamp(1 + elapsed / group.time * (wanted / kineticEnergy - 1), least * least, most * most));
}

Vec3d berendsenFactors(const BarostatSettings& barostat, const Tensor& pressure, double elapsed)
{
    const Vec3d excess = tied(barostat.shape, {pressure.xx, pressure.yy, pressure.zz}) - barostat.pressure;
    return Vec3d{1, 1, 1} + elapsed / (3 * barostat.time) * scaled(barostat.compressibility, excess);
}

double NoseHoover::advance(const TemperatureGroup& group, double kineticEnergy, double elapsed)
{
    if (group.time <= 0 || group.degreesOfFreedom <= 0 || group.temperature <= 0) return 0;
    const double wanted = group.degreesOfFreedom * boltzmann * group.temperature / 2;
    const double change = elapsed * fourPiSquared / (group.time * group.time) * (kineticEnergy / wanted - 1);
    integral += elapsed * (friction + change / 2);
    return friction += change;
}

double NoseHoover::energy(const TemperatureGroup& group) const
{
    const double swing = friction * group.time;
    return group.degreesOfFreedom * boltzmann * group.temperature * (swing * swing / (2 * fourPiSquared) + integral);
}

Vec3d parrinelloRahmanAcceleration(const BarostatSettings& barostat, const Tensor& p, const Box& box)
{
    // The force of the excess pressure on the face opposite each box vector, along that vector's own axis.
    const Vec3d force{dot(cross(box.b, box.c), {p.xx - barostat.pressure.x, p.xy, p.xz}),
                      dot(cross(box.c, box.a), {p.xy, p.yy - barostat.pressure.y, p.yz}),
                      dot(cross(box.a, box.b), {p.xz, p.yz, p.zz - barostat.pressure.z})};
    return scaled(inverseBoxMass(barostat, box),
                  tied(barostat.shape, {force.x / box.a.x, force.y / box.b.y, force.z / box.c.z}));
}

double parrinelloRahmanEnergy(const BarostatSettings& barostat, const Box& box, const Vec3d& strainRate)
{
    const Vec3d velocity = scaled(strainRate, {box.a.x, box.b.y, box.c.z}), inverseMass = inverseBoxMass(barostat, box);
    double energy = 0;
    for (int d = 0; d < 3; d++)
        energy += barostat.pressure[d] / 3 * box.volume() +
                  (inverseMass[d] > 0 ? velocity[d] * velocity[d] / (2 * inverseMass[d]) : 0);
    return energy / barPerPressureUnit;
}

} // namespace halite
