// Estimates of how far a mesh Ewald sum is from the converged one. docs/ewald-split.md derives them.
#pragma once

#include "core/model/settings.hpp"
#include "physics/compact_split.hpp"

#include <vector>

namespace halite {

/// What the errors depend on, of a system's charges and their arrangement.
struct ChargeSurvey {
    static constexpr double waveNumberStep = 0.5; ///< radians per nm

    double atoms = 0;
    double meanSquare = 0, meanFourthPower = 0; ///< of the charge, over all atoms
    double squareDensity = 0;                   ///< q^2 per nm^3 around the average charge
    double sampledShare = 1;                    ///< of the charges, whose neighbours gave the structure factor
    /// The charge-charge structure factor, over the sum of q^2, at multiples of the step. It is 1 for charges at random
    /// places, and beyond the table's end. In a liquid it is far below 1 for long waves, since charges screen another.
    std::vector<double> structureFactor;
    /// The sum of q_i q_j over the ordered pairs in each bin of distance, over the sum of q^2. The bins are centred on
    /// multiples of their width.
    std::vector<double> pairProducts;
    double binWidth = 0; ///< nm

    double structureFactorAt(double waveNumber) const;
};

/// The choices that make a mesh Ewald sum.
struct MeshEwald {
    Split split;
    Int3 points{};
    int order = 4;
};

/// The errors of mesh Ewald sums for one system in one box. All arguments must outlive it.
class EwaldErrors {
public:
    EwaldErrors(const InteractionSettings& settings, const ChargeSurvey& charges, const Box& box);

    /// The RMS over the atoms of the error in the force, in kJ/mol/nm.
    double force(const MeshEwald& ewald) const;

    /// The error in the mean energy, in kJ/mol per atom.
    double energy(const MeshEwald& ewald) const;

    /// An error's expected value, and how far off that may be for a compact split.
    struct Bias {
        double mean, uncertainty;
    };

    /// The error in the mean pressure, in bar.
    Bias pressure(const MeshEwald& ewald) const;

private:
    /// The squared force that is lost beyond the input's cut-off, for unit charges at unit density.
    double truncatedSquaredForce() const;

    /// The error in the pressure, in bar, from the polynomial that stands for a compact split in the pair kernels.
    double polynomialPressure(const CompactSplit& split) const;

    /// The standard deviation, in bar, that pressure() has because the survey is of one configuration.
    double pressureNoise(const MeshEwald& ewald) const;

    const InteractionSettings& settings_;
    const ChargeSurvey& charges_;
    Box box_;
    double beta_;
};

} // namespace halite
