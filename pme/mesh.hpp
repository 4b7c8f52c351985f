// An atom's footprint on the PME mesh, and what spreading and gathering do with it.
#pragma once

#include "core/base/box.hpp"
#include "core/base/range.hpp"
#include "physics/compact_split.hpp"
#include "pme/mesh_layout.hpp"

#include <span>
#include <variant>

namespace halite {

/// Maps positions to the points of a rank's local grid, in which z runs fastest.
struct MeshGeometry {
    Int3 points; ///< of the local grid
    /// The reciprocal box vectors, each times the number of points along it.
    std::array<Vec3, 3> toMesh;
    Vec3 origin, period, invPeriod; ///< in points of the whole mesh

    HALITE_INLINE int index(int x, int y, int z) const { return (x * points.y + y) * points.z + z; }

    /// A position in grid spacings along each box vector, from the local grid's origin.
    HALITE_INLINE Vec3 placeOf(const Vec3& position) const
    {
        const auto along = [&](int d) {
            const float u = dot(position, toMesh[d]) - origin[d];
            return u - period[d] * std::floor(u * invPeriod[d]);
        };
        return {along(0), along(1), along(2)};
    }

    /// Whether the local grid has all the points of a stencil that starts at `corner`, and one more on each side. That
    /// guard gives warning of an atom that is leaving while its force is still right.
    HALITE_INLINE bool holds(const Int3& corner, int order) const
    {
        const auto along = [&](int d) {
            return float(points[d]) == period[d] || (corner[d] > 0 && corner[d] + order < points[d]);
        };
        return along(0) && along(1) && along(2);
    }

    /// The grid point below a place, clamped because rounding may leave the place just off the grid.
    HALITE_INLINE Int3 pointBelow(const Vec3& place) const
    {
        const auto along = [&](int d) { return std::min(std::max(int(place[d]), 0), points[d] - 1); };
        return {along(0), along(1), along(2)};
    }
};

/// Sets all members but `toMesh`, which depends on the box.
inline MeshGeometry meshGeometry(const Int3& points, const LocalGrid& localGrid)
{
    MeshGeometry geometry{
        .points = localGrid.size, .origin = localGrid.origin.as<float>(), .period = points.as<float>()};
    for (int d = 0; d < 3; d++) geometry.invPeriod[d] = 1 / geometry.period[d];
    return geometry;
}

/// The values at a stencil's points in one row along z.
template<int order>
struct PlainRow {
    std::array<float, order> values;

    HALITE_INLINE float operator[](int k) const { return values[k]; }
    HALITE_INLINE void add(float factor, const PlainRow& other)
    {
        HALITE_UNROLL
        for (int k = 0; k < order; k++) values[k] += factor * other.values[k];
    }
};

/// The order^3 points that an atom touches.
template<int order>
class Stencil {
public:
    /// `place` is the atom's, by MeshGeometry::placeOf().
    template<class Window>
    HALITE_INLINE Stencil(const MeshGeometry& mesh, const Window& window, const Vec3& place)
        : corner_(mesh.pointBelow(place)),
          splines_{window(pastCorner(place, 0)), window(pastCorner(place, 1)), window(pastCorner(place, 2))}
    {
    }

    HALITE_INLINE const Int3& corner() const { return corner_; }

    /// The mesh point at `offset` from the corner along d. The mesh has at least `order` points each way.
    HALITE_INLINE int along(const MeshGeometry& mesh, int d, int offset) const
    {
        const int point = corner_[d] + offset;
        return point >= mesh.points[d] ? point - mesh.points[d] : point;
    }

    HALITE_INLINE int meshIndex(const MeshGeometry& mesh, int i, int j, int k) const
    {
        return mesh.index(along(mesh, 0, i), along(mesh, 1, j), along(mesh, 2, k));
    }

    HALITE_INLINE const std::array<float, order>& weightsAlongZ() const { return splines_[2].weight; }

    /// Calls put(i, j, share of the charge) for each row along z, with offsets from the corner.
    template<class Put>
    HALITE_INLINE void spreadRows(float charge, const Put& put) const
    {
        HALITE_UNROLL
        for (int i = 0; i < order; i++) {
            HALITE_UNROLL
            for (int j = 0; j < order; j++) put(i, j, charge * splines_[0].weight[i] * splines_[1].weight[j]);
        }
    }

    /// Calls put(i, j, k, share of the charge).
    template<class Put>
    HALITE_INLINE void spread(float charge, const Put& put) const
    {
        spreadRows(charge, [&](int i, int j, float share) {
            HALITE_UNROLL
            for (int k = 0; k < order; k++) put(i, j, k, share * weightsAlongZ()[k]);
        });
    }

    /// The force on a charge in the potential whose rows along z are rowAt(i, j), each a PlainRow or the like.
    template<class RowAt>
    HALITE_INLINE Vec3 gatherRows(const MeshGeometry& mesh, float charge, const RowAt& rowAt) const
    {
        using Row = decltype(rowAt(0, 0));
        const auto& [x, y, z] = splines_;
        Row byX{}, byY{}, plain{};
        HALITE_UNROLL
        for (int i = 0; i < order; i++) {
            Row plane{}, planeByY{};
            HALITE_UNROLL
            for (int j = 0; j < order; j++) {
                const Row row = rowAt(i, j);
                plane.add(y.weight[j], row);
                planeByY.add(y.slope[j], row);
            }
            byX.add(x.slope[i], plane);
            byY.add(x.weight[i], planeByY);
            plain.add(x.weight[i], plane);
        }
        Vec3 gradient{};
        HALITE_UNROLL
        for (int k = 0; k < order; k++)
            gradient += Vec3{z.weight[k] * byX[k], z.weight[k] * byY[k], z.slope[k] * plain[k]};
        return -charge * (gradient.x * mesh.toMesh[0] + gradient.y * mesh.toMesh[1] + gradient.z * mesh.toMesh[2]);
    }

    /// The force on a charge in the potential potentialAt(i, j, k).
    template<class PotentialAt>
    HALITE_INLINE Vec3 gather(const MeshGeometry& mesh, float charge, const PotentialAt& potentialAt) const
    {
        return gatherRows(mesh, charge, [&](int i, int j) {
            PlainRow<order> row{};
            HALITE_UNROLL
            for (int k = 0; k < order; k++) row.values[k] = potentialAt(i, j, k);
            return row;
        });
    }

    HALITE_INLINE Vec3 gather(const MeshGeometry& mesh, float charge, std::span<const float> potential) const
    {
        return gather(mesh, charge, [&](int i, int j, int k) { return potential[meshIndex(mesh, i, j, k)]; });
    }

private:
    /// An atom outside the local grid counts at its edge, so that it does no more harm until it is reported.
    HALITE_INLINE float pastCorner(const Vec3& place, int d) const
    {
        return std::min(place[d] - float(corner_[d]), 1.0F);
    }

    Int3 corner_;
    std::array<Spline<float, order>, 3> splines_;
};

/// Calls use.template operator()<order>() for a run-time order from 4 to 6.
template<class Use>
void withOrder(int order, const Use& use)
{
    if (order == 4) use.template operator()<4>();
    if (order == 5) use.template operator()<5>();
    if (order == 6) use.template operator()<6>();
}

using AnyWindow = std::variant<BSplineWindow<4>, BSplineWindow<5>, BSplineWindow<6>, KaiserWindow<4>, KaiserWindow<5>,
                               KaiserWindow<6>>;

inline AnyWindow windowFor(const Split& split, int points)
{
    AnyWindow window;
    withOrder(points, [&]<int order>() {
        window = split ? AnyWindow(KaiserWindow<order>(split->windowShape)) : AnyWindow(BSplineWindow<order>{});
    });
    return window;
}

} // namespace halite
