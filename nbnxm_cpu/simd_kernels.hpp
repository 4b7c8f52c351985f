// The SIMD kernels. simd_kernels.cpp is compiled once for each instruction set, and one is chosen at run time.
#pragma once

#include "nbnxm/cluster_probe.hpp"
#include "nbnxm/pair_potential.hpp"
#include "nbnxm/pair_sums.hpp"

#include <span>
#include <vector>

namespace halite {

/// What the SIMD force kernel reads.
struct SimdPairInput {
    Shifts shifts;
    std::span<const Entry> entries;
    std::span<const PairMask> masks;
    std::span<const Float4> xq;
    std::span<const LjAtom<float>> lj;
    AnyCutOffPotential potential;
};

/// The kernels for one instruction set.
struct SimdKernels {
    const char* name;

    /// Copies the entries that are near the probe's cluster, in order, and returns how many. `to` may be `from`.
    int (*keepNear)(const ClusterProbe& probe, const Shifts& shifts, std::span<const Float4> xq,
                    std::span<const Entry> from, std::span<Entry> to);

    /// Adds the forces of `rows`. No other thread may use `forces` or `sums`. `sums` may be null.
    void (*addForces)(const SimdPairInput& input, std::span<const Row> rows, std::span<Float4> forces, PairSums* sums);
};

/// The kernels that this CPU can run, the fastest first.
std::vector<SimdKernels> usableSimdKernels();

} // namespace halite
