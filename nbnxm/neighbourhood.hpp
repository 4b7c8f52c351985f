// The parts of the pair search that both back ends share: where to look for a cluster's neighbours, and what kind
// of entry each one is.
#pragma once

#include "nbnxm/cluster_probe.hpp"
#include "nbnxm/grid.hpp"

namespace halite {

/// What a search kernel reads.
struct SearchInput {
    GridView grid; ///< of the j-atoms
    Locality locality;
    Int3 periodic;
    float radius; ///< the longer one
    SquaredRadii radii2;
    Shifts shifts;
    std::span<const Float4> xq;
    std::span<const AtomIdentity> identities;
    std::span<const int> exclusionStarts, exclusions;
};

inline SearchInput searchInput(Launch& launch, const Grid& grid, const PairPotential& potential, Locality locality,
                               const Box& box, const ListRadii& radii)
{
    return {grid.view(launch, locality),
            locality,
            grid.periodic(),
            float(radii.all),
            SquaredRadii::of(radii),
            shiftVectors(box),
            launch.read(grid.atoms().xq, grid.atoms().reach(locality)),
            launch.read(grid.atoms().identities),
            launch.read(potential.exclusionStarts()),
            launch.read(potential.exclusions())};
}

/// The columns that hold the neighbours of one periodic image of a cluster.
struct ColumnRange {
    Bounds cluster; ///< moved against the shift, to where the j-atoms really are
    Range x, y;

    HALITE_INLINE int count() const { return x.size() * y.size(); }
};

/// The surroundings of one i-cluster: its bounding box, the columns near it, and its exclusions.
class Neighbourhood {
public:
    HALITE_INLINE Neighbourhood(const SearchInput& input, int cluster) : in_(input), first_(cluster * clusterSize)
    {
        bounds_.low = bounds_.high = loadConstant(in_.xq[first_]).xyz();
        HALITE_UNROLL
        for (int i = 0; i < clusterSize; i++) {
            const AtomIdentity atom = loadConstant(in_.identities[first_ + i]);
            if (atom.id < 0) continue;
            const Vec3 x = loadConstant(in_.xq[first_ + i]).xyz();
            HALITE_UNROLL
            for (int d = 0; d < 3; d++) {
                bounds_.low[d] = std::min(bounds_.low[d], x[d]);
                bounds_.high[d] = std::max(bounds_.high[d], x[d]);
            }
            const Range excluded = exclusionsOf(atom);
            if (excluded.empty()) continue;
            lowestExcluded_[i] = atom.id + loadConstant(in_.exclusions[excluded.begin]);
            excludedSpan_[i] = atom.id + loadConstant(in_.exclusions[excluded.end - 1]) + 1 - lowestExcluded_[i];
        }
    }

    /// Whether any of the grid's atoms, moved by this shift, can be a neighbour.
    HALITE_INLINE bool reaches(int shift) const
    {
        const Int3 steps = shiftSteps(shift);
        const Bounds cluster = movedAgainst(shift), grid = in_.grid.geometry.bounds;
        bool overlaps = true;
        HALITE_UNROLL
        for (int d = 0; d < 3; d++)
            overlaps = overlaps && (steps[d] == 0 || in_.periodic[d] != 0) &&
                       cluster.low[d] - in_.radius < grid.high[d] && cluster.high[d] + in_.radius > grid.low[d];
        return overlaps;
    }

    HALITE_INLINE ColumnRange columns(int shift) const
    {
        const Bounds cluster = movedAgainst(shift);
        const GridGeometry& g = in_.grid.geometry;
        ColumnRange w{cluster,
                      Range{g.cellAt(0, cluster.low.x - in_.radius), g.cellAt(0, cluster.high.x + in_.radius) + 1},
                      Range{g.cellAt(1, cluster.low.y - in_.radius), g.cellAt(1, cluster.high.y + in_.radius) + 1}};
        if (in_.locality == Locality::local) {
            const int ownX = int(loadConstant(in_.grid.keys[first_]) / g.keysPerColumn) / g.cells.y;
            w.x.begin = std::min(std::max(w.x.begin, ownX), w.x.end);
        }
        return w;
    }

    /// The slots in column `index` of a range that are at a height to be neighbours. A pair of home atoms belongs to
    /// the cluster that comes first, and a pair within one cluster to the higher of its two shifts.
    HALITE_INLINE Range candidates(const ColumnRange& w, int shift, int index) const
    {
        const GridGeometry& g = in_.grid.geometry;
        const int x = w.x.begin + index / w.y.size(), y = w.y.begin + index % w.y.size(), column = g.column(x, y);
        const auto gap = [&](int d, int cell) {
            constexpr float rounding = 1e-4F; // nm by which an atom may lie outside its column
            const float low = g.bounds.low[d] + float(cell) * g.side[d];
            return std::max(0.0F, std::max(low - w.cluster.high[d], w.cluster.low[d] - low - g.side[d]) - rounding);
        };
        const float gapX = gap(0, x), gapY = gap(1, y), height2 = in_.radius * in_.radius - gapX * gapX - gapY * gapY;
        Range slots{loadConstant(in_.grid.columnStarts[column]), loadConstant(in_.grid.columnStarts[column + 1])};
        if (in_.locality == Locality::local)
            slots.begin = std::max(slots.begin, first_ + (shift < noShift ? clusterSize : 0));
        if (height2 <= 0 || slots.empty()) return {};
        const float height = std::sqrt(height2);
        return {lowerBound(in_.grid.keys, slots, g.key(column, w.cluster.low.z - height)),
                lowerBound(in_.grid.keys, slots, g.key(column, w.cluster.high.z + height) + 1)};
    }

    /// The exclusion mask between the cluster and one j-atom.
    HALITE_INLINE PairMask maskOf(Entry entry, SearchTag tag) const
    {
        const unsigned inCluster = slotOf(entry) - first_;
        const unsigned counted = shiftOf(entry) == noShift && inCluster < clusterSize ? (1U << inCluster) - 1 : 0xff;
        const int id = int(tag >> 1);
        unsigned suspects = 0, included = counted;
        HALITE_UNROLL
        for (int i = 0; i < clusterSize; i++)
            suspects |= unsigned(id - lowestExcluded_[i]) < excludedSpan_[i] ? 1U << i : 0;
        for (suspects &= counted; suspects != 0; suspects &= suspects - 1) {
            const int i = lowestBit(suspects);
            const AtomIdentity atom = loadConstant(in_.identities[first_ + i]);
            // The id is within the atom's span of exclusions, so the search cannot run off their end.
            const int difference = id - atom.id, found = lowerBound(in_.exclusions, exclusionsOf(atom), difference);
            if (in_.exclusions[found] == difference) included &= ~(1U << i);
        }
        return PairMask(included | counted << clusterSize);
    }

    static HALITE_INLINE EntryKind kindOf(PairMask mask, SearchTag tag)
    {
        return mask != allPairs ? EntryKind::masked : hasLj(tag) ? EntryKind::withLj : EntryKind::chargeOnly;
    }

private:
    HALITE_INLINE Range exclusionsOf(AtomIdentity atom) const
    {
        return {loadConstant(in_.exclusionStarts[atom.moltypeAtom]),
                loadConstant(in_.exclusionStarts[atom.moltypeAtom + 1])};
    }

    HALITE_INLINE Bounds movedAgainst(int shift) const
    {
        const Vec3 vector = in_.shifts[shift].xyz();
        return {bounds_.low - vector, bounds_.high - vector};
    }

    const SearchInput& in_;
    int first_;
    Bounds bounds_{};
    std::array<int, clusterSize> lowestExcluded_{};
    std::array<unsigned, clusterSize> excludedSpan_{};
};

} // namespace halite
