// Thermostats and barostats. Each gives the scaling for one coupling interval of length `elapsed`, in ps.
#pragma once

#include "core/settings.hpp"
#include "physics/random.hpp"

namespace halite {

/// The factor for a group's velocities: Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007), eq. A7.
double vRescaleFactor(const TemperatureGroup& group, double kineticEnergy, double elapsed, RandomStream random);

/// The factors for x, y and z: Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020). `pressure` is in bar.
Vec3d cRescaleFactors(const BarostatSettings& barostat, const Tensor& pressure, double volume, double elapsed,
                      RandomStream random);

} // namespace halite
