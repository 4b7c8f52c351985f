// The short-range interaction of two atoms. Real is float, double or a SIMD pack.
#pragma once

#include "core/portable.hpp"

#include <array>
#include <span>
#include <variant>

namespace halite {

template<class Real>
struct PairTerm {
    Real forceOverR, energy;
};

/// An atom's two Lennard-Jones numbers. What they mean is up to the evaluator.
template<class Real>
struct alignas(2 * sizeof(Real)) LjAtom {
    Real a, b;
};

// What the formulas need of float and double. A SIMD pack has its own.

template<class Real>
    requires std::is_floating_point_v<Real>
HALITE_INLINE Real keepIf(bool condition, Real value)
{
    return condition ? value : Real(0);
}

/// Integers that ride in a float are stored bit for bit.
HALITE_INLINE int integerIn(float carrier)
{
    int value = 0;
    memcpy(&value, &carrier, sizeof(value));
    return value;
}

HALITE_INLINE LjAtom<float> lookUp(const LjAtom<float>* row, float column)
{
    return loadConstant(row[integerIn(column)]);
}

/// Takes 6 C6 and 12 C12, and gives r F in place of F / r.
template<class Real>
HALITE_INLINE PairTerm<Real> lennardJones(Real invR6, Real sixC6, Real twelveC12)
{
    return {.forceOverR = invR6 * (twelveC12 * invR6 - sixC6),
            .energy = invR6 * (twelveC12 * invR6 * Real(1.0 / 12) - sixC6 * Real(1.0 / 6))};
}

template<class Real>
HALITE_INLINE Real cube(Real x)
{
    return x * x * x;
}

// A modifier gives Lennard-Jones as it is changed near the cut-off, with the arguments and results of lennardJones().

struct PotentialShift {
    float invR6; ///< where the energy is to be zero

    template<class Real>
    HALITE_INLINE PairTerm<Real> operator()(Real /*r*/, Real invR2, Real sixC6, Real twelveC12) const
    {
        const PairTerm<Real> here = lennardJones(cube(invR2), sixC6, twelveC12);
        return {here.forceOverR, here.energy - lennardJones(Real(invR6), sixC6, twelveC12).energy};
    }
};

/// From `start` on, each power's force gains a t^2 + b t^3, with t = r - start.
struct ForceSwitch {
    struct Tail {
        float a, b, shift;
    };

    float start;
    Tail dispersion, repulsion;

    template<class Real>
    HALITE_INLINE PairTerm<Real> operator()(Real r, Real invR2, Real sixC6, Real twelveC12) const
    {
        const PairTerm<Real> plain = lennardJones(cube(invR2), sixC6, twelveC12);
        const auto mixed = [&](float six, float twelve) { return twelveC12 * Real(twelve) - sixC6 * Real(six); };
        const Real t = keepIf(Real(start) < r, r - Real(start)), a = mixed(dispersion.a, repulsion.a),
                   bt = mixed(dispersion.b, repulsion.b) * t;
        return {plain.forceOverR + (a + bt) * (t * t * r), plain.energy -
                                                               (a * Real(1.0 / 3) + bt * Real(0.25)) * cube(t) -
                                                               mixed(dispersion.shift, repulsion.shift)};
    }
};

/// From `start` on, a polynomial of degree five takes the energy to zero.
struct PotentialSwitch {
    float start, invWidth;

    template<class Real>
    HALITE_INLINE PairTerm<Real> operator()(Real r, Real invR2, Real sixC6, Real twelveC12) const
    {
        const PairTerm<Real> plain = lennardJones(cube(invR2), sixC6, twelveC12);
        const Real t = keepIf(Real(start) < r, (r - Real(start)) * Real(invWidth)), hump = t - t * t;
        const Real left = Real(1) - cube(t) * (Real(10) + t * (Real(6) * t - Real(15)));
        return {plain.forceOverR * left + plain.energy * r * Real(30 * invWidth) * hump * hump, plain.energy * left};
    }
};

using AnyLjModifier = std::variant<PotentialShift, ForceSwitch, PotentialSwitch>;

/// Shifted Lennard-Jones by the Lorentz-Berthelot rule. An atom's numbers are sigma / 2 and sqrt(48 epsilon).
struct LjByRule {
    PotentialShift shift;

    template<class Real>
    HALITE_INLINE PairTerm<Real> operator()(Real /*r*/, Real invR2, LjAtom<float> i, const LjAtom<Real>& j) const
    {
        const Real sigma = Real(i.a) + j.a, sigma2 = sigma * sigma, strength = Real(i.b) * j.b;
        const PairTerm<Real> here = lennardJones(cube(sigma2 * invR2), Real(0.5), Real(1));
        const PairTerm<Real> atCutoff = lennardJones(cube(sigma2) * Real(shift.invR6), Real(0.5), Real(1));
        return {strength * here.forceOverR, strength * (here.energy - atCutoff.energy)};
    }
};

/// Lennard-Jones from a table of (6 C6, 12 C12). An atom's numbers carry its row's offset and its column.
template<class Modifier>
struct LjByTable {
    Modifier modifier;
    const LjAtom<float>* table;

    template<class Real>
    HALITE_INLINE PairTerm<Real> operator()(Real r, Real invR2, LjAtom<float> i, const LjAtom<Real>& j) const
    {
        const LjAtom<Real> c = lookUp(table + integerIn(i.a), j.b);
        return modifier(r, invR2, c.a, c.b);
    }
};

// A Coulomb evaluator is for unit charges. An excluded pair comes with invR = 0, and keeps the smooth part.

/// Reaction field; with k = 0, a plain cut-off.
struct ReactionField {
    float k, shift;

    template<class Real, class Mask>
    HALITE_INLINE PairTerm<Real> operator()(Real r2, Real invR, Real invR2, Mask /*included*/) const
    {
        return {invR * invR2 - Real(2 * k), invR + Real(k) * r2 - Real(shift)};
    }
};

/// Coefficients from the constant term up.
template<class Real, std::size_t size>
HALITE_INLINE Real polynomial(const std::array<float, size>& coefficients, Real x)
{
    Real sum(coefficients[size - 1]);
    HALITE_UNROLL
    for (int k = int(size) - 2; k >= 0; k--) sum = sum * x + Real(coefficients[k]);
    return sum;
}

/// The real-space part of an Ewald sum. The mesh's share, erf(beta r) / r, is a polynomial in r^2 - centre.
template<int degree>
struct EwaldRealSpace {
    float centre, shift;
    std::array<float, degree + 1> meshForceOverR;
    std::array<float, degree + 3> meshEnergy;

    template<class Real, class Mask>
    HALITE_INLINE PairTerm<Real> operator()(Real r2, Real invR, Real invR2, Mask included) const
    {
        const Real t = r2 - Real(centre);
        return {invR * invR2 - polynomial(meshForceOverR, t),
                invR - polynomial(meshEnergy, t) - keepIf(included, Real(shift))};
    }
};

/// The real-space part of LJ-PME: Lennard-Jones, and a smooth term that takes back the mesh's share, which excluded
/// pairs need too. For C6 = 1 that term is a polynomial in r^2 - centre.
struct LjBesideMesh : LjByTable<PotentialShift> {
    static constexpr int degree = 16;
    struct Share {
        float centre, shift;
        std::array<float, degree + 1> forceOverR, energy;
    };

    Share share;
    const LjAtom<float>* meshC6; ///< laid out like the table, in its first numbers

    template<class Real, class Mask>
    HALITE_INLINE PairTerm<Real> smooth(Real r2, LjAtom<float> i, const LjAtom<Real>& j, Mask included) const
    {
        const Real c6 = lookUp(meshC6 + integerIn(i.a), j.b).a, t = r2 - Real(share.centre);
        return {c6 * polynomial(share.forceOverR, t),
                c6 * (polynomial(share.energy, t) - keepIf(included, Real(share.shift)))};
    }
};

using AnyCoulomb = std::variant<ReactionField, EwaldRealSpace<10>, EwaldRealSpace<13>, EwaldRealSpace<20>>;
using AnyLj =
    std::variant<LjByRule, LjByTable<PotentialShift>, LjByTable<ForceSwitch>, LjByTable<PotentialSwitch>, LjBesideMesh>;

} // namespace halite
