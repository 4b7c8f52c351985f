// The pair potential in the form that the kernels take, and what they do for one pair.
#pragma once

#include "core/device/buffer.hpp"
#include "core/device/launch.hpp"
#include "core/model/system.hpp"
#include "nbnxm/pair_list.hpp"
#include "physics/pair_terms.hpp"

#include <limits>
#include <optional>

namespace halite {

/// The r^2 of a pair, in nm^2. Particles that do not interact may coincide, as a Go site and its bead do. The tiny
/// addition keeps 1/r^6 finite for them, costs no instruction, and is lost in the rounding of any real distance.
template<class Real>
HALITE_INLINE Real pairDistance2(const Vector3<Real>& d)
{
    return Real(1e-11) + d.x * d.x + d.y * d.y + d.z * d.z;
}

/// The interaction of one pair of atoms.
template<class Real>
struct PairResult {
    Real forceOverR, coulombEnergy, ljEnergy;
    /// Infinite if two interacting charges coincide, and else zero. Lennard-Jones overflows there by itself.
    Real singularity;
};

/// One combination of a Coulomb and a Lennard-Jones evaluator. The kernels are compiled for each.
template<class Coulomb, class Lj>
struct CutOffPotential {
    Coulomb coulomb;
    Lj lj;
    float coulombCutoff2, ljCutoff2;

    /// `included` and `counted` are the two bits of a PairMask, and are looked at in masked tiles alone.
    template<EntryKind kind, class Real, class Mask>
    HALITE_INLINE PairResult<Real> between(Real r2, Real qq, LjAtom<float> ljI, const LjAtom<Real>& ljJ, Mask included,
                                           Mask counted) const
    {
        Real invR = inverseSqrt(r2);
        Mask inside = r2 < Real(coulombCutoff2);
        if constexpr (kind == EntryKind::masked) {
            invR = keepIf(included, invR);
            inside = inside && counted; // excluded atoms may coincide
        } else
            included = inside;
        const Distance<Real> at{r2, invR, invR * invR};
        const PairTerm<Real> charges = coulomb(at, included);
        PairResult<Real> result{qq * charges.forceOverR, keepIf(inside, qq * charges.energy), Real(0)};
        const Real huge(std::numeric_limits<float>::max());
        result.singularity = keepIf(Real(1e5) < invR, qq) * huge * huge;
        if constexpr (kind != EntryKind::chargeOnly) {
            PairTerm<Real> dispersion = lj(at, ljI, ljJ);
            dispersion.energy = keepIf(inside && included, dispersion.energy);
            if constexpr (std::is_same_v<Lj, LjBesideMesh>) {
                const PairTerm<Real> smooth = lj.smooth(r2, ljI, ljJ, included);
                dispersion = {dispersion.forceOverR + smooth.forceOverR,
                              dispersion.energy + keepIf(inside, smooth.energy)};
            }
            if constexpr (hasOwnCutoff<Lj>) {
                const Mask near = r2 < Real(ljCutoff2);
                dispersion = {keepIf(near, dispersion.forceOverR), keepIf(near, dispersion.energy)};
            }
            result.forceOverR = qq * charges.forceOverR + dispersion.forceOverR;
            result.ljEnergy = dispersion.energy;
        }
        result.forceOverR = keepIf(inside, result.forceOverR);
        return result;
    }
};

/// The choice among the CutOffPotentials that fits the input.
struct AnyCutOffPotential {
    AnyCoulomb coulomb;
    AnyLj lj;
    float coulombCutoff2, ljCutoff2;

    template<class Use>
    void visit(const Use& use) const
    {
        std::visit(
            [&]<class Coulomb, class Lj>(const Coulomb& coulombTerm, const Lj& ljTerm) {
                use(CutOffPotential<Coulomb, Lj>{coulombTerm, ljTerm, coulombCutoff2, ljCutoff2});
            },
            coulomb, lj);
    }
};

/// The pair kernels' parameters of a moltype atom.
struct alignas(16) PairAtom {
    LjAtom<float> lj;
    float charge; ///< scaled as in x+q
    int hasLj;
};

/// The non-bonded parameters and exclusions of a system, on the device.
class PairPotential {
public:
    PairPotential(const Model& model, Stream& stream);

    const Buffer<PairAtom>& atomsByMoltypeAtom() const { return atomsByMoltypeAtom_; }
    /// The excluded atoms of each moltype atom, as ascending differences of id.
    const Buffer<int>& exclusionStarts() const { return exclusionStarts_; }
    const Buffer<int>& exclusions() const { return exclusions_; }

    bool followsCombinationRule() const { return ljTable_.size() == 0; }

    AnyCutOffPotential terms(Launch& launch) const;

private:
    AnyLj lennardJones(Launch& launch) const;
    /// Returns the parameters of each Lennard-Jones type, with the charge left unset.
    std::vector<PairAtom> setUpLennardJones(const Model& model, Stream& stream);

    AnyCoulomb coulomb_;
    InteractionSettings settings_;
    std::optional<LjBesideMesh::Share> ljMeshShare_;
    Buffer<PairAtom> atomsByMoltypeAtom_;
    Buffer<LjAtom<float>> ljTable_, meshC6_;
    Buffer<int> exclusionStarts_, exclusions_;
};

} // namespace halite
