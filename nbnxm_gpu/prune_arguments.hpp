// What the two prune-only kernels work on.
#pragma once

#include "nbnxm/pair_backend.hpp"

namespace halite {

struct PruneArguments {
    PruneTurn turn;
    SquaredRadii radii2;
    const BoxGeometry* geometry;
    std::span<const Float4> xq;
    std::span<const Row> outerRows;
    std::span<const Entry> outerEntries;
    std::span<Row> innerRows;
    std::span<Entry> innerEntries;
};

/// Prunes with several warps to a row. That is more work than one warp to a row, but takes less time if the rows are
/// too few to fill the GPU. The result is the same.
void pruneFewRows(const Launch& launch, const PruneArguments& arguments);

} // namespace halite
