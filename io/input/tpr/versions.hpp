// The versions of the .tpr format ("tpx versions") at which its layout changed.
#pragma once

namespace halite::tpr::version {

inline constexpr int oldest = 116;      // GROMACS 2019
inline constexpr int moduleState = 117; // a second key-value tree, and the energy of density fitting
inline constexpr int virtualSite2fd = 118;
inline constexpr int packedBody = 119; // GROMACS 2020
inline constexpr int exclusionGroup = 120;
inline constexpr int virtualSite1 = 121;
inline constexpr int multipleTimeSteps = 122; // GROMACS 2021
inline constexpr int accelerationRemoved = 123;
inline constexpr int pullExpression = 124;
inline constexpr int gapsysSoftCore = 125;
inline constexpr int accelerationRestored = 126;
inline constexpr int shortThole = 127; // GROMACS 2022
inline constexpr int atomicNumbersRemoved = 128;
inline constexpr int ensembleTemperature = 129; // GROMACS 2023
inline constexpr int awhGrowthFactor = 130;
inline constexpr int massRepartitioning = 131;
inline constexpr int awhMetricScaling = 132;
inline constexpr int pressureTolerance = 133;
inline constexpr int restrictedStateB = 134; // GROMACS 2024
inline constexpr int severalRestraintCentres = 135;
inline constexpr int histogramCounts = 136;
inline constexpr int neuralPotential = 137;       // GROMACS 2025
inline constexpr int awhHistogramTolerance = 138; // GROMACS 2026
inline constexpr int newest = 138;

/// The GROMACS releases that write `oldest` to `newest`.
inline constexpr const char* releases = "2019 to 2026";

} // namespace halite::tpr::version
