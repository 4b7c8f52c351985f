// The pair kernels for a GPU.
#pragma once

#include "nbnxm/pair_backend.hpp"

namespace halite {

/// The space that the search has asked for. It goes on counting when the list is full, so the host learns the size
/// needed.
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
    GpuPairBackend(Device& device, bool reproducible)
        : reproducible_(reproducible), spaces_{WorkSpace(device), WorkSpace(device)}
    {
    }

    std::string description() const override { return "GPU, a warp for each row of 8 x 32 tiles"; }
    void search(const PairWork& work, const ListRadii& radii) override;
    void prune(const PairWork& work, const char* name, int parts, const ListRadii& radii) override;
    void addForces(const PairWork& work, const char* name, SumTarget<PairSums> sums, Piece piece) override;

private:
    struct WorkSpace {
        explicit WorkSpace(Device& device) : use(device, "list use", 1), rowSums(device, "row sums"), rowSorter(device)
        {
        }

        Buffer<ListUse> use;
        Buffer<RowSums> rowSums;
        Sorter rowSorter;
    };

    void orderRows(const PairWork& work);

    bool reproducible_;
    PerLocality<WorkSpace> spaces_;
};

} // namespace halite
