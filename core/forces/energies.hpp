// What the forces sum up on steps that need it.
#pragma once

#include "core/model/topology.hpp"
#include "core/base/vec.hpp"

#include <array>
#include <cstdint>

namespace halite {

/// The first are those of TermKind.
enum class EnergyKind : std::uint8_t {
    lj14 = int(TermKind::pair14),
    coulomb14,
    ljShortRange,
    dispersionCorrection,
    coulombShortRange,
    coulombReciprocal,
    ljReciprocal,
    positionRestraint,
    flatBottomedRestraint,
};
inline constexpr int energyKindCount = int(EnergyKind::flatBottomedRestraint) + 1;

/// GROMACS's names.
inline constexpr std::array<const char*, energyKindCount> energyNames{
    "Bond",         "G96Bond",   "Morse",          "Harmonic Pot.", "Restraint Pot.", "Dis. Rest.",
    "Angle",        "G96Angle",  "Restr. Angles",  "U-B",           "Proper Dih.",    "Ryckaert-Bell.",
    "Restr. Dih.",  "CBT Dih.",  "Fourier Dih.",   "Improper Dih.", "Per. Imp. Dih.", "CMAP Dih.",
    "Dih. Rest.",   "LJ-14",     "Coulomb-14",     "LJ (SR)",       "Disper. corr.",  "Coulomb (SR)",
    "Coul. recip.", "LJ recip.", "Position Rest.", "Flat-b. P-R."};

enum class Output : std::uint8_t { forces, forcesAndSums };

struct ForceSums {
    std::array<double, energyKindCount> energies{};
    Tensor virial{};       ///< -1/2 the sum of r (x) F
    double violations = 0; ///< nm by which the distance restraints are out of their bounds

    HALITE_INLINE double& operator[](EnergyKind kind) { return energies[int(kind)]; }
    HALITE_INLINE double operator[](EnergyKind kind) const { return energies[int(kind)]; }

    ForceSums& operator+=(const ForceSums& other)
    {
        for (int kind = 0; kind < energyKindCount; kind++) energies[kind] += other.energies[kind];
        virial += other.virial, violations += other.violations;
        return *this;
    }

    double potential() const
    {
        double sum = 0;
        for (const double energy : energies) sum += energy;
        return sum;
    }
};

} // namespace halite
