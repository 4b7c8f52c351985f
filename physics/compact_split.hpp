// An Ewald split whose real-space part ends exactly at its cut-off, and the window and influence function that go with
// it. docs/ewald-split.md explains them.
#pragma once

#include "physics/kaiser_bump.hpp"
#include "physics/pair_terms.hpp"
#include "physics/smooth_pme.hpp"

#include <optional>

namespace halite {

/// The mesh takes the share Phi(r / cutoff) of 1 / r, where Phi is the integral of a KaiserBump.
struct CompactSplit {
    static constexpr double largestShape = 17; ///< beyond it, the error is that of single precision

    double cutoff = 0;      ///< nm
    double shape = 0;       ///< of the bump that splits 1 / r
    double windowShape = 0; ///< of the bump in the window

    bool operator==(const CompactSplit&) const = default;
};

/// Empty for the input's own electrostatics.
using Split = std::optional<CompactSplit>;

/// The mesh's share of the interaction of two unit charges, for r > 0.
PairTerm<double> meshShare(const CompactSplit& split, double r);

/// The window that spreads a charge on `points` mesh points along each axis. It is a KaiserBump of one spacing less,
/// averaged over one spacing. So the weights add up to 1 exactly, and the force is continuous.
template<int points>
struct KaiserWindow {
    static constexpr int order = points;
    static constexpr std::size_t terms = 4;

    /// The share of the bump that lies between its centre and one edge of a mesh cell, as a polynomial in the atom's
    /// offset s from the middle of its cell: even(s^2) + s odd(s^2). Its derivative is split likewise.
    struct Edge {
        std::array<float, terms> even, odd, slopeEven;
        std::array<float, terms - 1> slopeOdd;
    };

    /// Those below the atom. The edges above it are their mirror images.
    std::array<Edge, order / 2> edges;

    explicit KaiserWindow(double shape);

    /// `t`, in [0, 1], is how far the atom is past a mesh point.
    HALITE_INLINE Spline<float, order> operator()(float t) const
    {
        const float s = t - 0.5F, s2 = s * s;
        std::array<float, order + 1> share{}, slope{};
        share[0] = -0.5F;
        share[order] = 0.5F;
        HALITE_UNROLL
        for (int k = 0; k < order / 2; k++) {
            const Edge& edge = edges[k];
            const float even = polynomial(edge.even, s2), odd = polynomial(edge.odd, s2);
            const float slopeEven = polynomial(edge.slopeEven, s2), slopeOdd = polynomial(edge.slopeOdd, s2);
            share[order - 1 - k] = s * odd - even;
            share[k + 1] = s * odd + even;
            slope[order - 1 - k] = slopeEven - s * slopeOdd;
            slope[k + 1] = slopeEven + s * slopeOdd;
        }
        Spline<float, order> spline{};
        HALITE_UNROLL
        for (int k = 0; k < order; k++) {
            spline.weight[k] = share[k + 1] - share[k];
            spline.slope[k] = slope[k + 1] - slope[k];
        }
        return spline;
    }
};

/// The Fourier transform of a window along one axis.
class WindowSpectrum {
public:
    /// Of the KaiserWindow of a compact split, and else of the cardinal B-spline.
    WindowSpectrum(const Split& split, int order);

    /// `frequency` is in cycles per mesh spacing.
    double operator()(double frequency) const;

private:
    int order_;
    std::optional<KaiserBump<double>> bump_;
};

/// A mesh cannot tell a frequency f from its aliases f + n. These are the sums over all of them, along one axis, of the
/// squared WindowSpectrum u^2.
template<class Real>
struct alignas(4 * sizeof(Real)) AliasSums {
    Real own;            ///< u^2 of f itself
    Real total;          ///< the sum of u^2
    Real mean, variance; ///< of the frequency, weighted by u^2
};

/// The number of aliases on each side that count.
inline constexpr int aliasReach = 4;

/// The sums at wave number `index` of a mesh with `points` points. Frequencies are in the units of `index`.
AliasSums<double> aliasSums(const WindowSpectrum& window, double index, int points);

/// The mean of m (x) m over the aliases of a wave vector m, weighted by the squared spectrum of the window.
template<class Real>
HALITE_INLINE Symmetric3<Real> aliasMoment(const std::array<AliasSums<Real>, 3>& axes,
                                           const std::array<Vector3<Real>, 3>& reciprocal)
{
    const Vector3<Real> mean =
        axes[0].mean * reciprocal[0] + axes[1].mean * reciprocal[1] + axes[2].mean * reciprocal[2];
    Symmetric3<Real> moment = outer(mean, mean);
    HALITE_UNROLL
    for (int d = 0; d < 3; d++) moment += axes[d].variance * outer(reciprocal[d], reciprocal[d]);
    return moment;
}

/// The influence function that gives the least squared error in forces which come from the window's slope: Hockney and
/// Eastwood's, in the form of Ballenegger, Cerda and Holm, J. Chem. Theory Comput. 8, 936 (2012).
template<class Real>
class CompactInfluence {
public:
    explicit CompactInfluence(const CompactSplit& split)
        : bump_(split.shape), toBump_(Real(std::pow(2 * std::numbers::pi * split.cutoff, 2)))
    {
    }

    /// The mesh's share of the spectrum of 1 / r, and its derivative by m^2.
    HALITE_INLINE ValueAndSlope<Real> share(Real m2) const
    {
        const ValueAndSlope<Real> spectrum = bump_.spectrum(toBump_ * m2);
        return {spectrum.value, toBump_ * spectrum.slope};
    }

    /// At m = 0 it stands for a uniform background that neutralises any net charge.
    HALITE_INLINE MeshResponse<Real> operator()(const Vector3<Real>& m, const std::array<AliasSums<Real>, 3>& axes,
                                                const std::array<Vector3<Real>, 3>& reciprocal) const
    {
        Real scale = std::numbers::inv_pi_v<Real>;
        const ValueAndSlope<Real> ofMesh = share(norm2(m));
        if (norm2(m) == 0) return {scale * ofMesh.slope, isotropic(Real(-0.5) * scale * ofMesh.slope)};
        const Symmetric3<Real> moment = aliasMoment(axes, reciprocal);
        const Real total = axes[0].total * axes[1].total * axes[2].total;
        scale *= axes[0].own * axes[1].own * axes[2].own / (total * total * moment.trace());
        const Real value = scale * ofMesh.value;
        return {value,
                (value / moment.trace()) * moment - (scale * ofMesh.slope) * outer(m, m) + isotropic(-value / 2)};
    }

private:
    KaiserBump<Real> bump_;
    Real toBump_; ///< from m^2 to the square of the bump's angular frequency
};

} // namespace halite
