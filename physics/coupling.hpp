// Thermostats and barostats. Each gives the scaling for one coupling interval of length `elapsed`, in ps.
#pragma once

#include "core/model/run_state.hpp"
#include "core/model/settings.hpp"
#include "physics/random.hpp"

#include <span>

namespace halite {

// A thermostat's reference is TemperatureGroup::temperature; the caller applies any annealing to it first.

/// The factor for a group's velocities: Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007), eq. A7.
double vRescaleFactor(const TemperatureGroup& group, double kineticEnergy, double elapsed, RandomStream random);

/// Weak coupling: Berendsen et al., J. Chem. Phys. 81, 3684 (1984). It samples no known ensemble.
double berendsenFactor(const TemperatureGroup& group, double kineticEnergy, double elapsed);

/// Advances the Nose-Hoover friction: Hoover, Phys. Rev. A 31, 1695 (1985). tau-t is the period of its oscillation.
void advanceNoseHoover(ThermostatState& bath, const TemperatureGroup& group, double kineticEnergy, double elapsed);
/// The extended-system energy of a Nose-Hoover thermostat, kJ/mol.
double noseHooverEnergy(const ThermostatState& bath, const TemperatureGroup& group);

/// Advances a Nose-Hoover chain by `elapsed`, and returns the factor for the atoms' velocities: Martyna, Tuckerman,
/// Tobias and Klein, Mol. Phys. 87, 1117 (1996). `chain` holds the position of each link, then the velocity of each.
double advanceChain(std::span<double> chain, const TemperatureGroup& group, double kineticEnergy, double elapsed);
/// The extended-system energy of a Nose-Hoover chain, kJ/mol.
double chainEnergy(std::span<const double> chain, const TemperatureGroup& group);

// A barostat takes `pressure` in bar. A box scaling is the matrix that the box is multiplied by.

/// Stochastic cell rescaling (C-rescale): Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020).
Box cRescaleBoxScaling(const BarostatSettings& barostat, const Tensor& pressure, double volume, double elapsed,
                       RandomStream random);
Box berendsenBoxScaling(const BarostatSettings& barostat, const Tensor& pressure, double elapsed);

/// The acceleration of the box vectors, in nm/ps^2: Parrinello and Rahman, J. Appl. Phys. 52, 7182 (1981).
Box parrinelloRahmanAcceleration(const BarostatSettings& barostat, const Tensor& pressure, const Box& box);
/// The box's strain per ps. Unless the barostat shears, it is along the axes alone, so that the box keeps its shape.
Box strainRate(const BarostatSettings& barostat, const Box& box, const Box& boxVelocity);
/// The box's kinetic energy, and the work against the mean reference pressure.
double parrinelloRahmanEnergy(const BarostatSettings& barostat, const Box& box, const Box& boxVelocity);

} // namespace halite
