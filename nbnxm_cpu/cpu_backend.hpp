// The pair kernels for a CPU: OpenMP over rows, SIMD over j-atoms.
#pragma once

#include "nbnxm/pair_backend.hpp"
#include "nbnxm_cpu/simd_kernels.hpp"

namespace halite {

class CpuPairBackend final : public PairBackend {
public:
    /// Uses the fastest kernels that this CPU can run.
    CpuPairBackend();
    explicit CpuPairBackend(const SimdKernels& kernels) : kernels_(kernels) {}

    std::string description() const override { return std::string("CPU, ") + kernels_.name; }
    void search(const PairWork& work, const ListRadii& radii) override;
    void prune(const PairWork& work, const char* name, int parts, const ListRadii& radii) override;
    void addForces(const PairWork& work, const char* name, SumTarget<PairSums> sums, Piece piece) override;

private:
    SimdKernels kernels_;
};

} // namespace halite
