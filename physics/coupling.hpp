// Thermostats and barostats. Each gives the scaling for one coupling interval of length `elapsed`, in ps.
#pragma once

#include "core/box.hpp"
#include "core/settings.hpp"
#include "physics/random.hpp"

namespace halite {

/// The factor for a group's velocities: Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007), eq. A7.
double vRescaleFactor(const TemperatureGroup& group, double kineticEnergy, double elapsed, RandomStream random);

/// The factors for x, y and z: Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020). `pressure` is in bar.
Vec3d cRescaleFactors(const BarostatSettings& barostat, const Tensor& pressure, double volume, double elapsed,
                      RandomStream random);

/// Weak coupling: Berendsen et al., J. Chem. Phys. 81, 3684 (1984). It samples no known ensemble.
double berendsenFactor(const TemperatureGroup& group, double kineticEnergy, double elapsed);
Vec3d berendsenFactors(const BarostatSettings& barostat, const Tensor& pressure, double elapsed);

/// One group's bath: Hoover, Phys. Rev. A 31, 1695 (1985), with tau-t the period of its oscillation.
struct NoseHoover {
    double friction = 0; ///< 1/ps
    double integral = 0; ///< of the friction over time

    /// Returns the new friction.
    double advance(const TemperatureGroup& group, double kineticEnergy, double elapsed);
    double energy(const TemperatureGroup& group) const;
};

/// Parrinello and Rahman, J. Appl. Phys. 52, 7182 (1981), for a box that keeps its shape but for a stretch along each
/// axis. This is the acceleration of each box vector over its length, in 1/ps^2.
Vec3d parrinelloRahmanAcceleration(const BarostatSettings& barostat, const Tensor& pressure, const Box& box);
/// The box's kinetic energy, and the work against the reference pressure.
double parrinelloRahmanEnergy(const BarostatSettings& barostat, const Box& box, const Vec3d& strainRate);

} // namespace halite
