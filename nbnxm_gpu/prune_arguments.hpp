// What the two prune-only kernels work on.
#pragma once

#include "nbnxm/pair_backend.hpp"

namespace halite {

/// Where the `ljOnly` entries of an inner row start, after the `near` ones of which the first are `withLj`. A tile that
/// runs the code for charges alone cannot take them, and is filled up with `nobody`.
HALITE_INLINE int ljOnlyStart(int withLj, int near, int ljOnly)
{
    const bool lastTileHasLj = (near & -tileSize) < withLj;
    return ljOnly == 0 || lastTileHasLj ? near : (near + tileSize - 1) & -tileSize;
}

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
