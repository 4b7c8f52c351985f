// The number of atoms per nm^3 around the average atom. Unlike the box's mean, it is not diluted by a vacuum.
#pragma once

#include "core/base/box.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>

namespace halite {

/// Cells about 1 nm wide. Counting the other atoms in each atom's cell gives a uniform gas its true density.
class DensityCells {
public:
    explicit DensityCells(const Box& box) : box_(box)
    {
        constexpr double mostCells = 1 << 20;
        for (int d = 0; d < 3; d++) cells_[d] = std::clamp(std::floor(faceDistances(box)[d]), 1.0, mostCells);
    }

    double count() const { return cells_.x * cells_.y * cells_.z; }

    HALITE_INLINE std::int64_t cellOf(const Vec3& position) const
    {
        const Vec3d s = box_.fractional(position.as<double>());
        std::int64_t cell = 0;
        for (int d = 0; d < 3; d++)
            cell = cell * std::int64_t(cells_[d]) + std::int64_t((s[d] - std::floor(s[d])) * cells_[d]);
        return cell;
    }

    /// `pairs` is the number of pairs of atoms that share a cell.
    double density(double atoms, double pairs) const
    {
        return std::max(atoms, 2 * pairs / atoms * count()) / box_.volume();
    }

private:
    Box box_;
    Vec3d cells_{};
};

/// The density around the average atom, in atoms per nm^3, computed on the host.
inline double occupiedDensity(std::span<const Vec3> positions, const Box& box)
{
    const DensityCells cells(box);
    std::unordered_map<std::int64_t, int> counts;
    double pairs = 0;
    for (const Vec3& position : positions) pairs += counts[cells.cellOf(position)]++;
    return cells.density(double(positions.size()), pairs);
}

} // namespace halite
