// An estimate of the errors from pairs that come within the cut-off while the list still leaves them out.
// docs/pair-list.md derives it.
#pragma once

#include "core/model/system.hpp"
#include "physics/compact_split.hpp"

#include <array>
#include <vector>

namespace halite {

/// The temperature (K) and the density that a list's buffer has to cope with.
struct AtomConditions {
    double temperature = 0;
    double density = 0; ///< atoms per nm^3 around the average atom
};

/// The error model behind verlet-buffer-tolerance and verlet-buffer-pressure-tolerance.
class MissedPairs {
public:
    /// `clusterSide` is the side of a cube that holds one cluster of the pair list, in nm.
    MissedPairs(const Model& model, const Split& split, AtomConditions atoms, double clusterSide);

    // The energies of the missed pairs when the list is `age` ps old, in kJ/mol per atom, with no cancellation of
    // signs.
    double coulombEnergy(double radius, double age) const;
    double ljEnergy(double radius, double age) const;

    /// The pressure of the missed Lennard-Jones forces at that age, in bar.
    double pressure(double radius, double age) const;

    /// How far the lightest free body has moved after `age` ps: the standard deviation along any axis, in nm.
    double flight(double age) const;

    /// How an atom moves: freely with its total mass, and around the heaviest atom that it is constrained to.
    struct Mobility {
        double totalMass, rotationInvMass, arm;
        auto operator<=>(const Mobility&) const = default;
    };

    /// A spherical shell within a cut-off.
    struct Shell {
        double radius;
        double harm; ///< a missed pair's energy or virial here, times the shell's volume and the share of such pairs
    };

private:
    /// The pairs of atoms that have two given mobilities. Their shells are sorted from the outside in.
    struct PairClass {
        int first, second;
        std::vector<Shell> coulombEnergies, ljEnergies, virials;
    };

    double variance(const Mobility& mobility, double age) const;
    /// For unit density, the sum over all classes and shells of the harm times the chance that a pair is unlisted.
    double totalHarm(std::vector<Shell> PairClass::* shells, double radius, double age) const;
    double chanceUnlisted(double distance, double radius, double sigma) const;

    AtomConditions atoms_;
    double clusterSide_;
    std::vector<Mobility> mobilities_;
    std::vector<PairClass> classes_;
};

} // namespace halite
