// A model of the pair kernel's work, by which the Ewald split and the pair list are planned.
#pragma once

#include "core/model/topology.hpp"
#include "nbnxm/pair_list.hpp"

#include <algorithm>
#include <numbers>

namespace halite {

/// Its figures are in list entries for each atom.
class PairCost {
public:
    /// `density` is in atoms per nm^3.
    PairCost(const Topology& topology, double density)
        : density_(density), clusterSide_(std::cbrt(clusterSize / density))
    {
        const auto hasLj = [&](const Atom& atom) {
            const LjPair& own = topology.lj(atom.ljType, atom.ljType);
            return own.c6 != 0 || own.c12 != 0 ? 1.0 : 0.0;
        };
        ljShare_ = topology.sumOverAtoms(hasLj) / topology.atomCount();
    }

    /// The side of a cube that holds one cluster, in nm.
    double clusterSide() const { return clusterSide_; }

    /// The length of a list that has all atoms within a radius.
    double entriesWithin(double radius) const
    {
        return density_ * 4 * std::numbers::pi / 3 * std::pow(radius + clusterSide_ / 2, 3) / (2 * clusterSize);
    }

    double entries(const ListRadii& radii) const { return entriesWithin(radii.coulomb) + ljOnlyEntries(radii); }

    /// The kernel's time, as the number of entries with charge that would take as long.
    double kernel(const ListRadii& radii) const
    {
        constexpr double ljOnlyCost = 0.6;
        return entriesWithin(radii.coulomb) + ljOnlyCost * ljOnlyEntries(radii);
    }

private:
    double ljOnlyEntries(const ListRadii& radii) const
    {
        return ljShare_ * (entriesWithin(radii.all) - entriesWithin(radii.coulomb));
    }

    double density_, clusterSide_, ljShare_ = 0;
};

} // namespace halite
