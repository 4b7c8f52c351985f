// A site built on three atoms. With u and v leading from the first to the other two, it lies at a u + b v + c u x v.
#pragma once

#include "core/vec.hpp"

#include <array>

namespace halite {

template<class Real>
HALITE_INLINE Vector3<Real> sitePosition(const Vector3<Real>& abc, const Vector3<Real>& u, const Vector3<Real>& v)
{
    return abc.x * u + abc.y * v + abc.z * cross(u, v);
}

/// What a force on the site comes to on each atom.
template<class Real>
HALITE_INLINE std::array<Vector3<Real>, 3> siteForceShares(const Vector3<Real>& abc, const Vector3<Real>& u,
                                                           const Vector3<Real>& v, const Vector3<Real>& force)
{
    const Vector3<Real> second = abc.x * force + abc.z * cross(v, force),
                        third = abc.y * force + abc.z * cross(force, u);
    return {force - second - third, second, third};
}

} // namespace halite
