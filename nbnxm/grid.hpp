// The order of atoms for the pair kernels: columns along z, each sorted by height and padded to whole clusters.
// The home atoms have one grid and the halo another. Their tables share one allocation.
#pragma once

#include "core/device/sort_scan.hpp"
#include "core/forces/slotted_atoms.hpp"
#include "nbnxm/pair_potential.hpp"

#include <algorithm>

namespace halite {

/// The columns of one search grid, and the sort keys of the atoms in them.
struct GridGeometry {
    Bounds bounds;
    Vec3 side, invSide; ///< of a column in x and y; in z, of the steps that heights are rounded to
    Int3 cells;
    int firstColumn;
    std::uint32_t keysPerColumn;

    HALITE_INLINE int cellAt(int d, float coordinate) const
    {
        return int(std::clamp((coordinate - bounds.low[d]) * invSide[d], 0.0F, float(cells[d] - 1)));
    }
    HALITE_INLINE int column(int x, int y) const { return firstColumn + x * cells.y + y; }
    HALITE_INLINE std::uint32_t key(int column, float z) const { return column * keysPerColumn + cellAt(2, z); }
};

/// A slot's id, shifted up by one bit that says whether the atom has Lennard-Jones interactions.
using SearchTag = std::uint32_t;

HALITE_INLINE bool hasLj(SearchTag tag)
{
    return (tag & 1) != 0;
}

/// What a search needs to find the j-atoms of one grid.
struct GridView {
    GridGeometry geometry;
    std::span<const int> columnStarts;
    std::span<const std::uint32_t> keys; ///< by slot; padding has the highest
    std::span<const SearchTag> tags;
};

/// The pair-search grid. It owns the atoms in slot order, and converts to and from the domain's order.
class Grid {
public:
    /// `density` is the number of atoms per nm^3 where there are any.
    Grid(Device& device, double density, bool reproducible);

    /// Sorts the atoms into slots and fills everything but their forces. It may wait for the stream. On a GPU that has
    /// the whole system it does not, and the last clusters are empty.
    void build(Stream& stream, const DomainAtoms& domain, const PairPotential& potential);

    SlottedAtoms& atoms() { return atoms_; }
    const SlottedAtoms& atoms() const { return atoms_; }
    const Buffer<LjAtom<float>>& lj() const { return lj_; }
    Range homeClusters() const
    {
        return {atoms_.slots.local.begin / clusterSize, atoms_.slots.local.end / clusterSize};
    }
    Int3 periodic() const { return periodic_; }
    /// Whether the lists that are made on this grid are filled up to a steadySize(). That makes the order of sums
    /// depend on earlier searches, which a reproducible run cannot have.
    bool keepsListSizes() const { return hasWholeSystemOnGpu() && !hasFixedForces_; }
    GridView view(Launch& launch, Locality locality) const;

    // The buffer operations of every step.

    /// Brings one locality's positions into x+q, and clears the forces on those slots.
    void positionsIn(Stream& stream, Locality locality, const Buffer<Vec3>& positions);
    /// Sets `forces` to one locality's forces in the domain's order, plus `extra` unless that is null.
    void forcesOut(Stream& stream, Locality locality, const Buffer<Vec3>* extra, Buffer<Vec3>& forces);

private:
    bool hasWholeSystemOnGpu() const { return periodic_ == Int3{1, 1, 1} && !keys_.device().isCpu(); }
    /// Where the slots of the home atoms end, and where those of the halo do.
    std::array<std::int64_t, 2> slotEnds(Stream& stream) const;
    void sortAtoms(Stream& stream, const DomainAtoms& domain);
    void layOutColumns(Stream& stream);
    void fillSlots(Stream& stream, const DomainAtoms& domain, const PairPotential& potential);

    double density_;
    bool hasFixedForces_;
    int forceCopies_;
    Int3 periodic_{};
    PerLocality<GridGeometry> geometry_{};
    PerLocality<int> firstAtom_{}; ///< in the numbering that runs through the home atoms and then the halo
    int columnCount_ = 0;
    SlottedAtoms atoms_;
    Buffer<LjAtom<float>> lj_;
    Buffer<float> charges_;
    Buffer<std::uint32_t> keys_;
    Buffer<SearchTag> tags_;
    Buffer<int> atomOfSlot_, slotOfAtom_, sortedStarts_, columnStarts_;
    Sorter sorter_;
    Scanner scanner_;
};

} // namespace halite
