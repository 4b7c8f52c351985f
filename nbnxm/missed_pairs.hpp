// An estimate of the harm done by pairs that come within the cut-off while the list still leaves them out.
// docs/pair-list.md derives it.
#pragma once

#include "core/system.hpp"

#include <array>
#include <vector>

namespace halite {

/// The number of atoms per nm^3 around the average atom. Unlike the box's mean, it is not diluted by a vacuum.
double occupiedDensity(const System& system);

class MissedPairs {
public:
    MissedPairs(const Model& model, double density, double temperature);

    /// The energy of the missed pairs when the list is `age` ps old, in kJ/mol per atom, with no cancellation of signs.
    double energy(double radius, double age) const;

    /// The pressure of the missed Lennard-Jones forces at that age, in bar.
    double pressure(double radius, double age) const;

    /// How an atom moves: freely with its total mass, and around the heaviest atom that it is constrained to.
    struct Mobility {
        double totalMass, rotationInvMass, arm;
        auto operator<=>(const Mobility&) const = default;
    };

    /// The Taylor coefficients of a potential at its cut-off, in size, weighted by how common the pairs are.
    using Expansion = std::array<double, 4>;

private:
    struct PairClass {
        int first, second; ///< mobilities
        Expansion coulomb{}, lj{};
    };

    double variance(const Mobility& mobility, double age) const;
    /// For unit density, the sum over missed neighbours of depth^n, where depth is how far they are within the cut-off.
    Expansion depthMoments(const PairClass& pairs, double cutoff, double radius, double age) const;

    InteractionSettings settings_;
    double density_, temperature_;
    std::vector<Mobility> mobilities_;
    std::vector<PairClass> classes_;
};

} // namespace halite
