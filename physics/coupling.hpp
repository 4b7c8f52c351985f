// Thermostats and barostats. Each gives the scaling for one coupling interval of length `elapsed`, in ps.
#pragma once

#include "core/model/run_state.hpp"
#include "core/model/settings.hpp"
#include "physics/random.hpp"

#include <span>

namespace halite {

// A thermostat takes the group's temperature for its reference, whatever the group says of annealing.

/// The factor for a group's velocities: Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007), eq. A7.
double vRescaleFactor(const TemperatureGroup& group, double kineticEnergy, double elapsed, RandomStream random);

/// Weak coupling: Berendsen et al., J. Chem. Phys. 81, 3684 (1984). It samples no known ensemble.
double berendsenFactor(const TemperatureGroup& group, double kineticEnergy, double elapsed);

/// Hoover, Phys. Rev. A 31, 1695 (1985), with tau-t the period of the bath's oscillation.
void advanceNoseHoover(ThermostatState& bath, const TemperatureGroup& group, double kineticEnergy, double elapsed);
double noseHooverEnergy(const ThermostatState& bath, const TemperatureGroup& group);

/// A Nose-Hoover chain: Martyna, Tuckerman, Tobias and Klein, Mol. Phys. 87, 1117 (1996). `chain` holds the position of
/// each link and then the velocity of each. It is advanced by `elapsed`, and the factor for the atoms' velocities
/// returned.
double advanceChain(std::span<double> chain, const TemperatureGroup& group, double kineticEnergy, double elapsed);
double chainEnergy(std::span<const double> chain, const TemperatureGroup& group);

// A barostat takes `pressure` in bar. A stretch is the matrix that the box is multiplied by.

/// Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020).
Box cRescaleBoxScaling(const BarostatSettings& barostat, const Tensor& pressure, double volume, double elapsed,
                       RandomStream random);
Box berendsenBoxScaling(const BarostatSettings& barostat, const Tensor& pressure, double elapsed);

/// Of the box vectors, in nm/ps^2: Parrinello and Rahman, J. Appl. Phys. 52, 7182 (1981).
Box parrinelloRahmanAcceleration(const BarostatSettings& barostat, const Tensor& pressure, const Box& box);
/// The stretch per ps. Unless the barostat shears, it is along the axes alone, so that the box keeps its shape.
Box strainRate(const BarostatSettings& barostat, const Box& box, const Box& boxVelocity);
/// The box's kinetic energy, and the work against the mean reference pressure.
double parrinelloRahmanEnergy(const BarostatSettings& barostat, const Box& box, const Box& boxVelocity);

} // namespace halite
