// The inner loop of the pair kernels. Real is float on a GPU, where a lane is a thread, and a SIMD pack on a CPU.
#pragma once

#include "nbnxm/pair_potential.hpp"
#include "nbnxm/pair_sums.hpp"

namespace halite {

/// The j-atom of each lane.
template<class Real>
struct JAtom {
    Vector3<Real> position; ///< of the image that is near the cluster
    Real charge;
    LjAtom<Real> lj;
};

/// A row's i-atoms, with each lane's share of the sums for them.
template<class Real, Output output>
struct ICluster {
    std::array<Float4, clusterSize> xq;
    std::array<LjAtom<float>, clusterSize> lj;
    std::array<Vector3<Real>, clusterSize> forces;
    Real coulombEnergy, ljEnergy;
    Symmetric3<Real> jMoments; ///< r (x) F of the j-atoms, with r taken from the first i-atom to keep it small

    HALITE_INLINE ICluster(std::span<const Float4> allXq, std::span<const LjAtom<float>> allLj, int cluster)
        : coulombEnergy(0), ljEnergy(0), jMoments(isotropic(Real(0)))
    {
        HALITE_UNROLL
        for (int i = 0; i < clusterSize; i++) {
            xq[i] = loadConstant(allXq[std::size_t(cluster) * clusterSize + i]);
            lj[i] = loadConstant(allLj[std::size_t(cluster) * clusterSize + i]);
            forces[i] = Vec3{}.as<Real>();
        }
    }

    /// Returns the force on the j-atom. maskBit(n) gives bit n of its PairMask.
    template<EntryKind kind, class Potential, class MaskBit>
    HALITE_INLINE Vector3<Real> meet(const Potential& potential, const JAtom<Real>& j, const MaskBit& maskBit)
    {
        Vector3<Real> onJ = Vec3{}.as<Real>();
        HALITE_UNROLL
        for (int i = 0; i < clusterSize; i++) {
            if (kind == EntryKind::ljOnly && Potential::skipsAtomsWithoutLj && integerIn(lj[i].b) == 0) continue;
            const Vector3<Real> d = xq[i].xyz().template as<Real>() - j.position;
            const PairResult<Real> pair = potential.template between<kind>(
                pairDistance2(d), Real(xq[i].w) * j.charge, lj[i], j.lj, maskBit(i), maskBit(clusterSize + i));
            if constexpr (output == Output::forcesAndSums) {
                if constexpr (kind != EntryKind::ljOnly) coulombEnergy = coulombEnergy + pair.coulombEnergy;
                if constexpr (kind != EntryKind::chargeOnly) ljEnergy = ljEnergy + pair.ljEnergy;
            }
            // Every run starts with a step that sums, so the others need not look for charges that coincide.
            const Real forceOverR =
                output == Output::forcesAndSums ? pair.forceOverR + pair.singularity : pair.forceOverR;
            forces[i] += forceOverR * d;
            onJ -= forceOverR * d;
        }
        if constexpr (output == Output::forcesAndSums)
            jMoments += outer(j.position - xq[0].xyz().template as<Real>(), onJ);
        return onJ;
    }

    HALITE_INLINE Symmetric3<Real> virial() const
    {
        Symmetric3<Real> moments = jMoments;
        HALITE_UNROLL
        for (int i = 1; i < clusterSize; i++)
            moments += outer((xq[i].xyz() - xq[0].xyz()).template as<Real>(), forces[i]);
        return Real(-0.5) * moments;
    }
};

} // namespace halite
