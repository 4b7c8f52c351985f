// The short-range interaction of two atoms. Real is float, double or a SIMD pack.
#pragma once

#include "core/base/portable.hpp"

#include <array>
#include <span>
#include <variant>

namespace halite {

/// The force of a pair divided by its distance, and its energy.
template<class Real>
struct PairTerm {
    Real forceOverR, energy;
};

/// An atom's two Lennard-Jones parameters. Their meaning depends on the evaluator: see LjByRule and LjByTable. With
/// either, `b` is zero for an atom that has no Lennard-Jones interactions.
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

template<class Real>
    requires std::is_floating_point_v<Real>
HALITE_INLINE Real either(bool condition, Real ifTrue, Real ifFalse)
{
    return condition ? ifTrue : ifFalse;
}

/// The integer whose bits are stored in a float.
HALITE_INLINE int integerIn(float carrier)
{
    int value = 0;
    memcpy(&value, &carrier, sizeof(value));
    return value;
}

/// A table's columns are sorted by their number of atoms. SIMD code may load this many of a row at once, however short
/// the row is, so a table ends with that much padding.
inline constexpr int commonLjTypes = 32;

HALITE_INLINE LjAtom<float> lookUp(const LjAtom<float>* table, int row, float column)
{
    return loadConstant(table[unsigned(row + integerIn(column))]);
}

template<class Real>
    requires std::is_floating_point_v<Real>
HALITE_INLINE Real positivePart(Real value)
{
    return value > 0 ? value : Real(0);
}

/// The positivePart of a value that is at most 1. A GPU's multiplication can clamp to [0, 1] at no cost.
template<class Real>
HALITE_INLINE Real positiveFraction(Real value)
{
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<Real, float>) return __saturatef(value);
#endif
    return positivePart(value);
}

template<class Real>
HALITE_INLINE Real cube(Real x)
{
    return x * x * x;
}

/// A pair's distance in the forms that the evaluators take. An excluded pair comes with invR = 0.
template<class Real>
struct Distance {
    Real r2, invR, invR2;
};

/// Takes 6 C6 and 12 C12. They are multiplied in first, so that with zeros the force is zero at the shortest distances.
template<class Real>
HALITE_INLINE PairTerm<Real> lennardJones(Real invR2, Real sixC6, Real twelveC12)
{
    const Real invR4 = invR2 * invR2, invR6 = invR4 * invR2;
    return {.forceOverR = (twelveC12 * invR6 - sixC6) * invR4 * invR4,
            .energy = invR6 * (twelveC12 * invR6 * Real(1.0 / 12) - sixC6 * Real(1.0 / 6))};
}

// A modifier gives Lennard-Jones as it is changed near the cut-off.

struct PotentialShift {
    float invR2; ///< where the energy is to be zero

    template<class Real>
    HALITE_INLINE PairTerm<Real> operator()(const Distance<Real>& at, Real sixC6, Real twelveC12) const
    {
        const PairTerm<Real> here = lennardJones(at.invR2, sixC6, twelveC12);
        return {here.forceOverR, here.energy - lennardJones(Real(invR2), sixC6, twelveC12).energy};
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
    HALITE_INLINE PairTerm<Real> operator()(const Distance<Real>& at, Real sixC6, Real twelveC12) const
    {
        const PairTerm<Real> plain = lennardJones(at.invR2, sixC6, twelveC12);
        const Real t = at.r2 * at.invR - Real(start), t2OverR = t * positiveFraction(t * at.invR);
        const auto force = [&](const Tail& tail) { return Real(tail.b) * t + Real(tail.a); };
        const auto energy = [&](const Tail& tail) {
            return (Real(tail.b * 0.25F) * t + Real(tail.a * (1.0F / 3))) * cube(positivePart(t)) + Real(tail.shift);
        };
        return {(twelveC12 * force(repulsion) - sixC6 * force(dispersion)) * t2OverR + plain.forceOverR,
                plain.energy - twelveC12 * energy(repulsion) + sixC6 * energy(dispersion)};
    }
};

/// Any modifier: a force switch, which may be a mere shift, and from `start` on a polynomial of degree five that takes
/// the energy to zero, unless `invWidth` is 0.
struct LjModifier {
    ForceSwitch forceSwitch;
    float start, invWidth;

    template<class Real>
    HALITE_INLINE PairTerm<Real> operator()(const Distance<Real>& at, Real sixC6, Real twelveC12) const
    {
        const PairTerm<Real> plain = forceSwitch(at, sixC6, twelveC12);
        const Real t = positivePart(at.r2 * at.invR - Real(start)) * Real(invWidth), hump = t - t * t;
        const Real left = Real(1) - cube(t) * (Real(10) + t * (Real(6) * t - Real(15)));
        return {plain.forceOverR * left + plain.energy * at.invR * Real(30 * invWidth) * hump * hump,
                plain.energy * left};
    }
};

/// Shifted Lennard-Jones by the Lorentz-Berthelot rule. An atom's numbers are sigma / 2 and sqrt(48 epsilon).
struct LjByRule {
    PotentialShift shift;

    template<class Real>
    HALITE_INLINE PairTerm<Real> operator()(const Distance<Real>& at, LjAtom<float> i, const LjAtom<Real>& j) const
    {
        const Real sigma = Real(i.a) + j.a, sigma2 = sigma * sigma, strength = Real(i.b) * j.b;
        const Real here = cube(sigma2 * at.invR2), atCutoff = cube(sigma2 * Real(shift.invR2));
        return {(strength * here) * (here - Real(0.5)) * at.invR2,
                strength * Real(1.0 / 12) * (here - atCutoff) * (here + atCutoff - Real(1))};
    }
};

/// Lennard-Jones from a table of (6 C6, 12 C12). An atom's numbers carry its row's offset and its column.
template<class Modifier>
struct LjByTable {
    Modifier modifier;
    const LjAtom<float>* table;

    template<class Real>
    HALITE_INLINE PairTerm<Real> operator()(const Distance<Real>& at, LjAtom<float> i, const LjAtom<Real>& j) const
    {
        const LjAtom<Real> c = lookUp(table, integerIn(i.a), j.b);
        return modifier(at, c.a, c.b);
    }
};

// A Coulomb evaluator is for unit charges. An excluded pair keeps the "smooth part", which is all but the 1/r term.

/// Reaction field; with k = 0, a plain cut-off.
struct ReactionField {
    float k, shift;

    template<class Real, class Mask>
    HALITE_INLINE PairTerm<Real> operator()(const Distance<Real>& at, Mask /*included*/) const
    {
        return {at.invR * at.invR2 - Real(2 * k), at.invR + Real(k) * at.r2 - Real(shift)};
    }
};

/// Evaluates a polynomial whose coefficients run from the constant term up.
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
    HALITE_INLINE PairTerm<Real> operator()(const Distance<Real>& at, Mask included) const
    {
        const Real t = at.r2 - Real(centre);
        return {at.invR * at.invR2 - polynomial(meshForceOverR, t),
                at.invR - polynomial(meshEnergy, t) - keepIf(included, Real(shift))};
    }
};

/// The real-space part of a CompactSplit. It reaches zero at its cut-off by itself, and so has no shift.
template<int degree>
struct CompactRealSpace {
    float centre;
    std::array<float, degree + 1> meshForceOverR;
    std::array<float, degree + 3> meshEnergy;

    template<class Real, class Mask>
    HALITE_INLINE PairTerm<Real> operator()(const Distance<Real>& at, Mask /*included*/) const
    {
        const Real t = at.r2 - Real(centre);
        return {at.invR * at.invR2 - polynomial(meshForceOverR, t), at.invR - polynomial(meshEnergy, t)};
    }
};

/// Whether a Coulomb evaluator may end before the input's rcoulomb, and so before Lennard-Jones does.
template<class Coulomb>
inline constexpr bool endsEarly = false;
template<int degree>
inline constexpr bool endsEarly<CompactRealSpace<degree>> = true;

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
        const Real c6 = lookUp(meshC6, integerIn(i.a), j.b).a, t = r2 - Real(share.centre);
        return {c6 * polynomial(share.forceOverR, t),
                c6 * (polynomial(share.energy, t) - keepIf(included, Real(share.shift)))};
    }
};

using AnyCoulomb = std::variant<ReactionField, EwaldRealSpace<10>, EwaldRealSpace<13>, EwaldRealSpace<20>,
                                CompactRealSpace<7>, CompactRealSpace<11>>;
using AnyLj =
    std::variant<LjByRule, LjByTable<PotentialShift>, LjByTable<ForceSwitch>, LjByTable<LjModifier>, LjBesideMesh>;

/// Whether an evaluator tests for rvdw. The others assume rvdw = rcoulomb, which spares the usual inputs a test for
/// each pair.
template<class Lj>
inline constexpr bool hasOwnCutoff = std::is_same_v<Lj, LjByTable<LjModifier>> || std::is_same_v<Lj, LjBesideMesh>;

} // namespace halite
