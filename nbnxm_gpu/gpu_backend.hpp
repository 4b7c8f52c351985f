// The pair kernels for a GPU.
#pragma once

#include "nbnxm/pair_backend.hpp"

namespace halite {

/// What the search has asked for. It goes on counting when the list is full, so the host learns the size needed.
struct ListUse {
    int rows, tiles, masks;
};

/// A row's share of the energies and the virial.
struct alignas(16) RowSums {
    float coulomb, lj;
    Symmetric3<float> virial;
};

class GpuPairBackend final : public PairBackend {
public:
    explicit GpuPairBackend(Device& device)
        : use_{Buffer<ListUse>(device, "local list use", 1), Buffer<ListUse>(device, "non-local list use", 1)},
          rowSums_{Buffer<RowSums>(device, "local row sums"), Buffer<RowSums>(device, "non-local row sums")}
    {
    }

    std::string description() const override { return "GPU, a warp for each row of 8 x 32 tiles"; }
    void search(const PairWork& work, double radius) override;
    void prune(const PairWork& work, const char* name, Range rows, double radius) override;
    void addForces(const PairWork& work, const char* name, Buffer<ForceSums>* sums) override;

private:
    PerLocality<Buffer<ListUse>> use_;
    PerLocality<Buffer<RowSums>> rowSums_;
};

} // namespace halite
