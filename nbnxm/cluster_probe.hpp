// The distance test of the search and of pruning.
#pragma once

#include "nbnxm/pair_list.hpp"

#include <algorithm>
#include <span>

namespace halite {

HALITE_INLINE float lesser(float a, float b)
{
    return std::fmin(a, b);
}

/// Gives the squared distance from a point to the nearest atom of a cluster. With a and b taken from the cluster's
/// first atom, |a - b|^2 = |a|^2 - 2 a.b + |b|^2 costs three multiply-adds for each atom.
class ClusterProbe {
public:
    HALITE_INLINE ClusterProbe(std::span<const Float4> xq, int cluster)
        : origin_(loadConstant(xq[std::size_t(cluster) * clusterSize]).xyz())
    {
        HALITE_UNROLL
        for (int i = 1; i < clusterSize; i++) {
            const Vec3 a = loadConstant(xq[std::size_t(cluster) * clusterSize + i]).xyz() - origin_;
            terms_[i - 1] = makeFloat4(-2 * a, shrink * norm2(a));
        }
    }

    template<class Real>
    HALITE_INLINE Real distance2(const Vector3<Real>& point) const
    {
        const Vector3<Real> b = point - origin_.as<Real>();
        Real least(0);
        HALITE_UNROLL
        for (const Float4& t : terms_)
            least = lesser(least, Real(t.x) * b.x + (Real(t.y) * b.y + (Real(t.z) * b.z + Real(t.w))));
        return Real(shrink) * norm2(b) + least;
    }

private:
    /// Makes sure that rounding errs towards keeping a pair, also in a cluster that spans a vacuum.
    static constexpr float shrink = 1 - 1e-6F;

    Vec3 origin_;
    std::array<Float4, clusterSize - 1> terms_{};
};

} // namespace halite
