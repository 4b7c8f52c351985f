// An atom's footprint on the PME mesh, and what spreading and gathering do with it.
#pragma once

#include "core/box.hpp"
#include "core/range.hpp"
#include "physics/smooth_pme.hpp"

#include <span>

namespace halite {

/// The mesh has z running fastest.
struct MeshGeometry {
    Int3 points;
    /// The reciprocal box vectors, each times the number of points along it.
    std::array<Vec3, 3> toMesh;

    HALITE_INLINE int index(int x, int y, int z) const { return (x * points.y + y) * points.z + z; }

    /// The place on the mesh along one box vector, from 0 to the number of points.
    HALITE_INLINE float placeOf(const Vec3& position, int d) const
    {
        const float u = dot(position, toMesh[d]), count = float(points[d]);
        return u - count * std::floor(u / count);
    }

    /// Rounding may leave a place just off the mesh.
    HALITE_INLINE int pointBelow(float place, int d) const { return std::min(std::max(int(place), 0), points[d] - 1); }
};

inline std::array<Vec3d, 3> reciprocalVectors(const Box& box)
{
    const double scale = 1 / box.volume();
    return {scale * cross(box.b, box.c), scale * cross(box.c, box.a), scale * cross(box.a, box.b)};
}

inline MeshGeometry meshGeometry(const Int3& points, const Box& box)
{
    MeshGeometry geometry{points};
    for (int d = 0; d < 3; d++) geometry.toMesh[d] = (double(points[d]) * reciprocalVectors(box)[d]).as<float>();
    return geometry;
}

/// The order^3 points that an atom touches.
template<int order>
class Stencil {
public:
    HALITE_INLINE Stencil(const MeshGeometry& mesh, const Vec3& position)
    {
        HALITE_UNROLL
        for (int d = 0; d < 3; d++) {
            const float place = mesh.placeOf(position, d);
            corner_[d] = mesh.pointBelow(place, d);
            splines_[d] = cardinalSpline<order>(place - float(corner_[d]));
        }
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

    /// Calls put(i, j, k, share of the charge), with offsets from the corner.
    template<class Put>
    HALITE_INLINE void spread(float charge, const Put& put) const
    {
        HALITE_UNROLL
        for (int i = 0; i < order; i++) {
            HALITE_UNROLL
            for (int j = 0; j < order; j++) {
                const float row = charge * splines_[0].weight[i] * splines_[1].weight[j];
                HALITE_UNROLL
                for (int k = 0; k < order; k++) put(i, j, k, row * splines_[2].weight[k]);
            }
        }
    }

    /// The force on a charge in the potential potentialAt(i, j, k).
    template<class PotentialAt>
    HALITE_INLINE Vec3 gather(const MeshGeometry& mesh, float charge, const PotentialAt& potentialAt) const
    {
        const auto& [x, y, z] = splines_;
        Vec3 gradient{};
        HALITE_UNROLL
        for (int i = 0; i < order; i++) {
            Vec3 plane{};
            HALITE_UNROLL
            for (int j = 0; j < order; j++) {
                float row = 0, rowSlope = 0;
                HALITE_UNROLL
                for (int k = 0; k < order; k++) {
                    const float potential = potentialAt(i, j, k);
                    row += z.weight[k] * potential, rowSlope += z.slope[k] * potential;
                }
                plane += Vec3{y.weight[j] * row, y.slope[j] * row, y.weight[j] * rowSlope};
            }
            gradient += Vec3{x.slope[i] * plane.x, x.weight[i] * plane.y, x.weight[i] * plane.z};
        }
        return -charge * (gradient.x * mesh.toMesh[0] + gradient.y * mesh.toMesh[1] + gradient.z * mesh.toMesh[2]);
    }

    HALITE_INLINE Vec3 gather(const MeshGeometry& mesh, float charge, std::span<const float> potential) const
    {
        return gather(mesh, charge, [&](int i, int j, int k) { return potential[meshIndex(mesh, i, j, k)]; });
    }

private:
    Int3 corner_{};
    std::array<Spline<float, order>, 3> splines_{};
};

/// Calls use.template operator()<order>() for a run-time order from 4 to 6.
template<class Use>
void withOrder(int order, const Use& use)
{
    if (order == 4) use.template operator()<4>();
    if (order == 5) use.template operator()<5>();
    if (order == 6) use.template operator()<6>();
}

} // namespace halite
