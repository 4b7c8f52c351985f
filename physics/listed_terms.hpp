// Bonds, angles, dihedrals and 1-4 pairs. A term is a potential of one coordinate, so each half is written apart.
#pragma once

#include "core/topology.hpp"
#include "core/vec.hpp"
#include "physics/pair_terms.hpp"

namespace halite {

template<class Real>
using TermVectors = std::array<Vector3<Real>, 4>;

/// A length or an angle, and its gradient by the position of each atom.
template<class Real>
struct Coordinate {
    Real value;
    TermVectors<Real> gradient;
};

template<class Real>
HALITE_INLINE Coordinate<Real> distance(const TermVectors<Real>& x)
{
    const Vector3<Real> d = x[1] - x[0];
    const Real r = norm(d);
    const Vector3<Real> unit = keepIf(r > 0, 1 / r) * d;
    return {r, {-unit, unit}};
}

/// A straight angle has no direction to bend in, and gets no gradient.
template<class Real>
HALITE_INLINE Coordinate<Real> bendingAngle(const TermVectors<Real>& x)
{
    const Vector3<Real> a = x[0] - x[1], b = x[2] - x[1], normal = cross(a, b);
    const Real area = norm(normal), invArea = keepIf(area > 0, 1 / area);
    const Vector3<Real> first = (invArea / norm2(a)) * cross(a, normal), last = (invArea / norm2(b)) * cross(normal, b);
    return {std::atan2(area, dot(a, b)), {first, -first - last, last}};
}

/// Zero is cis. The gradient is that of Blondel and Karplus, J. Comput. Chem. 17, 1132 (1996).
template<class Real>
HALITE_INLINE Coordinate<Real> dihedralAngle(const TermVectors<Real>& x)
{
    const Vector3<Real> before = x[1] - x[0], axis = x[2] - x[1], after = x[3] - x[2];
    const Vector3<Real> m = cross(before, axis), n = cross(axis, after);
    const Real axis2 = norm2(axis), length = std::sqrt(axis2);
    const bool defined = norm2(m) > Real(1e-7) * axis2 * axis2 && norm2(n) > Real(1e-7) * axis2 * axis2;
    const Vector3<Real> first = keepIf(defined, -length / norm2(m)) * m, last = keepIf(defined, length / norm2(n)) * n;
    const Vector3<Real> lever = (dot(before, axis) / axis2) * first - (dot(after, axis) / axis2) * last;
    return {std::atan2(length * dot(before, n), dot(m, n)), {first, -first - lever, lever - last, last}};
}

/// An energy and its derivative by the coordinate.
template<class Real>
struct Potential {
    Real energy, slope;
};

template<class Real>
HALITE_INLINE Potential<Real> harmonic(Real deviation, Real k)
{
    return {Real(0.5) * k * deviation * deviation, k * deviation};
}

template<class Real>
HALITE_INLINE Potential<Real> periodicTorsion(Real phi, Real phase, Real k, Real multiplicity)
{
    const Real angle = multiplicity * phi - phase;
    return {k * (1 + std::cos(angle)), -k * multiplicity * std::sin(angle)};
}

template<class Real>
HALITE_INLINE Potential<Real> ryckaertBellemans(Real phi, const TermParameters& c)
{
    const Real cosPsi = -std::cos(phi);
    Real energy = c[5], byCosine = 0;
    HALITE_UNROLL
    for (int n = 4; n >= 0; n--) byCosine = byCosine * cosPsi + energy, energy = energy * cosPsi + c[n];
    return {energy, byCosine * std::sin(phi)};
}

template<class Real>
struct TermResult {
    Real energy;
    Real coulombEnergy; ///< of a 1-4 pair, whose `energy` is the Lennard-Jones part
    TermVectors<Real> forces;
};

template<class Real>
HALITE_INLINE TermResult<Real> chainRule(const Coordinate<Real>& q, Potential<Real> v, Real coulombEnergy = 0)
{
    const auto& g = q.gradient;
    return {v.energy, coulombEnergy, {-v.slope * g[0], -v.slope * g[1], -v.slope * g[2], -v.slope * g[3]}};
}

/// `x` holds the term's atoms in one piece. `qq` is the scaled charge product of a 1-4 pair.
template<class Real>
HALITE_INLINE TermResult<Real> listedTerm(TermKind kind, const TermParameters& p, const TermVectors<Real>& x, Real qq)
{
    if (atomCountOf(kind) == 2) {
        const Coordinate<Real> r = distance(x);
        if (kind == TermKind::bond) return chainRule(r, harmonic<Real>(r.value - p[0], p[1]));
        const Real invR = 1 / r.value, coulomb = qq * invR;
        const PairTerm<Real> lj = lennardJones<Real>(cube(invR * invR), 6 * Real(p[0]), 12 * Real(p[1]));
        return chainRule(r, {lj.energy, -(lj.forceOverR + coulomb) * invR}, coulomb);
    }
    if (kind == TermKind::angle) {
        const Coordinate<Real> theta = bendingAngle(x);
        return chainRule(theta, harmonic<Real>(theta.value - p[0], p[1]));
    }
    const Coordinate<Real> phi = dihedralAngle(x);
    if (kind == TermKind::harmonicImproper) {
        const Real turn = Real(6.283185307179586), deviation = phi.value - p[0];
        return chainRule(phi, harmonic<Real>(deviation - turn * std::rint(deviation / turn), p[1]));
    }
    if (kind == TermKind::ryckaertBellemans || kind == TermKind::fourierDihedral)
        return chainRule(phi, ryckaertBellemans(phi.value, p));
    return chainRule(phi, periodicTorsion<Real>(phi.value, p[0], p[1], p[2]));
}

} // namespace halite
