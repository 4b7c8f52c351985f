// Smooth particle-mesh Ewald: Essmann et al., J. Chem. Phys. 103, 8577 (1995).
#pragma once

#include "core/vec.hpp"

#include <array>
#include <numbers>

namespace halite {

/// An atom's weights on `order` successive mesh points, and their derivatives by its place on the mesh.
template<class Real, int order>
struct Spline {
    std::array<Real, order> weight, slope;
};

/// `t`, in [0, 1], is how far the atom is past a mesh point.
template<int order, class Real>
HALITE_INLINE Spline<Real, order> cardinalSpline(Real t)
{
    Spline<Real, order> s{};
    s.weight[0] = 1;
    HALITE_UNROLL
    for (int n = 2; n <= order; n++) {
        HALITE_UNROLL
        for (int k = n - 1; k >= 0; k--) {
            const Real before = k > 0 ? s.weight[k - 1] : Real(0), here = s.weight[k];
            if (n == order) s.slope[k] = before - here;
            s.weight[k] = ((t + Real(n - 1 - k)) * before + (Real(k + 1) - t) * here) * (Real(1) / Real(n - 1));
        }
    }
    return s;
}

/// The energy of wave vector m is this times |S(m)|^2 / (2 V), with S the structure factor of unit charges.
template<class Real>
HALITE_INLINE Real ewaldInfluence(Real m2, Real piOverBetaSquared)
{
    return std::exp(-piOverBetaSquared * m2) / (std::numbers::pi_v<Real> * m2);
}

/// The virial of wave vector m, per unit of its energy.
template<class Real>
HALITE_INLINE Symmetric3<Real> ewaldVirial(const Vector3<Real>& m, Real piOverBetaSquared)
{
    return (1 / norm2(m) + piOverBetaSquared) * outer(m, m) + isotropic(Real(-0.5));
}

/// The energy of the uniform background that neutralises a net charge, without the Coulomb constant.
inline double backgroundEnergy(double netCharge, double beta, double volume)
{
    return -std::numbers::pi * netCharge * netCharge / (2 * volume * beta * beta);
}

} // namespace halite
