// The pair potential in the form that the kernels take, and what they do for one pair.
#pragma once

#include "core/device/buffer.hpp"
#include "core/device/launch.hpp"
#include "core/model/system.hpp"
#include "nbnxm/pair_list.hpp"
#include "physics/compact_split.hpp"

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

/// The squares of the cut-offs, in nm^2.
struct SquaredCutoffs {
    float all;     ///< the input's rcoulomb, beyond which not even excluded pairs count
    float coulomb; ///< the split's, which only a Coulomb evaluator that `endsEarly` has shorter
    float lj;      ///< rvdw, which only a Lennard-Jones evaluator that `hasOwnCutoff` has shorter
};

/// One combination of a Coulomb and a Lennard-Jones evaluator. The kernels are compiled for each.
template<class Coulomb, class Lj>
struct CutOffPotential {
    static constexpr bool hasTwoRadii = endsEarly<Coulomb>;
    /// Whether a test for i-atoms without Lennard-Jones pays. The force fields that switch it have few such atoms.
    static constexpr bool skipsAtomsWithoutLj =
        std::is_same_v<Lj, LjByRule> || std::is_same_v<Lj, LjByTable<PotentialShift>>;

    Coulomb coulomb;
    Lj lj;
    SquaredCutoffs cutoffs;

    /// `included` and `counted` are the two bits of a PairMask, and are looked at in masked tiles alone.
    template<EntryKind kind, class Real, class Mask>
    HALITE_INLINE PairResult<Real> between(Real r2, Real qq, LjAtom<float> ljI, const LjAtom<Real>& ljJ, Mask included,
                                           Mask counted) const
    {
        const Real trueInvR = inverseSqrt(r2);
        Real invR = trueInvR;
        Mask inside = r2 < Real(kind == EntryKind::chargeOnly ? cutoffs.coulomb : cutoffs.all);
        if constexpr (kind == EntryKind::masked) {
            invR = keepIf(included, invR);
            inside = inside && counted; // excluded atoms may coincide
        } else
            included = inside;
        const Distance<Real> at{r2, invR, invR * invR};
        PairResult<Real> result{Real(0), Real(0), Real(0), Real(0)};
        if constexpr (kind != EntryKind::ljOnly) {
            const PairTerm<Real> charges = unitCharges<kind>(at, trueInvR, included);
            const Real huge(std::numeric_limits<float>::max());
            result = {qq * charges.forceOverR, keepIf(inside, qq * charges.energy), Real(0),
                      keepIf(Real(1e5) < invR, qq) * huge * huge};
        }
        if constexpr (kind != EntryKind::chargeOnly) {
            const PairTerm<Real> dispersion = lennardJones(at, ljI, ljJ, inside, included);
            result.forceOverR =
                kind == EntryKind::ljOnly ? dispersion.forceOverR : result.forceOverR + dispersion.forceOverR;
            result.ljEnergy = dispersion.energy;
        }
        result.forceOverR = keepIf(inside, result.forceOverR);
        return result;
    }

    template<EntryKind kind, class Real, class Mask>
    HALITE_INLINE PairTerm<Real> unitCharges(const Distance<Real>& at, Real trueInvR, Mask included) const
    {
        const PairTerm<Real> near = coulomb(at, included);
        if constexpr (!hasTwoRadii || kind == EntryKind::chargeOnly) return near;
        // Beyond the split's cut-off the mesh has all of 1 / r, which an excluded pair gives back.
        const Real far = kind == EntryKind::masked ? at.invR - trueInvR : Real(0);
        const Mask isNear = at.r2 < Real(cutoffs.coulomb);
        return {either(isNear, near.forceOverR, cube(far)), either(isNear, near.energy, far)};
    }

    /// The force is left for the caller to cut off at `inside`.
    template<class Real, class Mask>
    HALITE_INLINE PairTerm<Real> lennardJones(const Distance<Real>& at, LjAtom<float> i, const LjAtom<Real>& j,
                                              Mask inside, Mask included) const
    {
        PairTerm<Real> term = lj(at, i, j);
        term.energy = keepIf(inside && included, term.energy);
        if constexpr (std::is_same_v<Lj, LjBesideMesh>) {
            const PairTerm<Real> smooth = lj.smooth(at.r2, i, j, included);
            term = {term.forceOverR + smooth.forceOverR, term.energy + keepIf(inside, smooth.energy)};
        }
        if constexpr (hasOwnCutoff<Lj>) {
            const Mask near = at.r2 < Real(cutoffs.lj);
            term = {keepIf(near, term.forceOverR), keepIf(near, term.energy)};
        }
        return term;
    }
};

/// The choice among the CutOffPotentials that fits the input.
struct AnyCutOffPotential {
    AnyCoulomb coulomb;
    AnyLj lj;
    SquaredCutoffs cutoffs;

    template<class Use>
    void visit(const Use& use) const
    {
        std::visit(
            [&]<class Coulomb, class Lj>(const Coulomb& coulombTerm, const Lj& ljTerm) {
                if constexpr (endsEarly<Coulomb> && std::is_same_v<Lj, LjBesideMesh>)
                    HALITE_ASSERT(!"LJ-PME keeps the input's split");
                else
                    use(CutOffPotential<Coulomb, Lj>{coulombTerm, ljTerm, cutoffs});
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
    PairPotential(const Model& model, const Split& split, Stream& stream);

    const Buffer<PairAtom>& atomsByMoltypeAtom() const { return atomsByMoltypeAtom_; }
    /// The excluded atoms of each moltype atom, as ascending differences of id.
    const Buffer<int>& exclusionStarts() const { return exclusionStarts_; }
    const Buffer<int>& exclusions() const { return exclusions_; }

    bool followsCombinationRule() const { return ljTable_.size() == 0; }
    /// The number of the table's rows, and of its columns.
    int ljTableSide() const { return ljTableSide_; }

    AnyCutOffPotential terms(Launch& launch) const;

private:
    AnyLj lennardJones(Launch& launch) const;
    /// Returns the parameters of each Lennard-Jones type, with the charge left unset.
    std::vector<PairAtom> setUpLennardJones(const Model& model, Stream& stream);

    AnyCoulomb coulomb_;
    InteractionSettings settings_;
    double realSpaceCutoff_;
    int ljTableSide_ = 0;
    std::optional<LjBesideMesh::Share> ljMeshShare_;
    Buffer<PairAtom> atomsByMoltypeAtom_;
    Buffer<LjAtom<float>> ljTable_, meshC6_;
    Buffer<int> exclusionStarts_, exclusions_;
};

} // namespace halite
