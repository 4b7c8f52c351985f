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

/// What the SIMD distance test of the search and of pruning reads.
struct SiftInput {
    ClusterProbe probe;
    SquaredRadii radii2;
    const Shifts& shifts;
    std::span<const Float4> xq;
};

struct SiftedCounts {
    int near, further;
};

/// The kernels for one instruction set.
struct SimdKernels {
    const char* name;

    /// Copies the entries within the Coulomb radius of the probe's cluster to `near`, which may be `from`. Unless
    /// `further` is empty, it gets the others that are within the longer radius. Both keep their order.
    SiftedCounts (*sift)(const SiftInput& input, std::span<const Entry> from, std::span<Entry> near,
                         std::span<Entry> further);

    /// Adds the forces of `rows`. No other thread may use `forces` or `sums`. `sums` may be null.
    void (*addForces)(const SimdPairInput& input, std::span<const Row> rows, std::span<Float4> forces, PairSums* sums);
};

/// The kernels that this CPU can run, the fastest first.
std::vector<SimdKernels> usableSimdKernels();

} // namespace halite
