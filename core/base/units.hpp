// Constants in nm, ps, kJ/mol, e and u (CODATA 2018).
#pragma once

#include <numbers>

namespace halite {

inline constexpr double boltzmann = 0.008314462618153;          // kJ/mol/K
inline constexpr double coulombConstant = 138.93545764;         // kJ nm/mol/e^2
inline constexpr double barPerPressureUnit = 16.6053906717;     // 1 kJ/mol/nm^3 in bar
inline constexpr double kilogramsPerCubicMetre = 1.66053906660; // 1 u/nm^3 in kg/m^3
inline constexpr double faradayConstant = 96.48533212331;       // kJ/mol/V per e
inline constexpr double radiansPerDegree = std::numbers::pi / 180;

} // namespace halite
