// The prune-only kernel for small systems. A block does what a warp does in prune.cu.
#include "nbnxm_gpu/prune_arguments.hpp"

#include "core/device/simt.hpp"
#include "nbnxm/cluster_probe.hpp"
#include "nbnxm_gpu/architecture.hpp"

namespace halite {
namespace {

/// Which entries of a tile are kept, with a bit for each lane.
struct alignas(8) TileVotes {
    unsigned near, ljOnly;
};

/// Three counts of a row's entries in one number, so that one running sum serves for all.
struct PackedCounts {
    static constexpr int bits = 10, field = (1 << bits) - 1;
    static_assert(longestRow <= field);

    int packed;

    static HALITE_INLINE PackedCounts of(int near, int nearWithLj, int ljOnly)
    {
        return {near | nearWithLj << bits | ljOnly << 2 * bits};
    }
    HALITE_INLINE int near() const { return packed & field; }
    HALITE_INLINE int nearWithLj() const { return packed >> bits & field; }
    HALITE_INLINE int ljOnly() const { return packed >> 2 * bits; }
};

/// The warps of a block take the row's tiles in turn. They first vote on all entries, and then copy those that stay.
struct FewRowsKernel : PruneArguments {
    static constexpr int warps = 4, threads = warps * simt::warpWidth, blocksPerMultiprocessor = 6;
    /// The loads of this many of a warp's tiles are in flight at once.
    static constexpr int tilesAtOnce = 4;

    struct Shared {
        Shifts shifts;
        std::array<TileVotes, simt::warpWidth> votes;
        std::array<Entry, longestRow> staged;
    };

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        const Range rows = turn.rows();
        const int index = rows.begin + thread.block;
        if (index >= rows.end) return;
        const Row row = loadConstant(outerRows[index]);
        if (thread.index < shiftCount) shared.shifts[thread.index] = loadConstant(geometry->shifts[thread.index]);
        const ClusterProbe probe(xq, row.cluster);
        if constexpr (pruneStagesEntries) {
            const Entry* const outer = outerEntries.data() + row.firstEntry() + thread.index;
            const int left = int(row.size) - thread.index;
            HALITE_UNROLL
            for (int first = 0; first < longestRow; first += threads)
                if (first < left) shared.staged[first + thread.index] = loadOnce(outer[first]);
        }
        simt::syncBlock();
        vote(row, probe, thread, shared);
        simt::syncBlock();
        const RowEnds ends = copyKept(row, thread, shared);
        if (thread.index == 0) innerRows[index] = makeRow(row.cluster, row.firstTile, row.firstMask, ends);
    }

    HALITE_INLINE Entry entryAt(const Row& row, int place, const Shared& shared) const
    {
        return pruneStagesEntries ? shared.staged[place] : loadConstant(outerEntries[row.firstEntry() + place]);
    }

    HALITE_INLINE void vote(const Row& row, const ClusterProbe& probe, simt::Thread thread, Shared& shared) const
    {
        const int size = row.size, lane = thread.lane();
        for (int first = thread.index - lane; first < size; first += tilesAtOnce * threads) {
            std::array<Entry, tilesAtOnce> entry{};
            std::array<Float4, tilesAtOnce> position{};
            HALITE_UNROLL
            for (int t = 0; t < tilesAtOnce; t++) {
                const int place = first + t * threads + lane;
                entry[t] = place < size ? entryAt(row, place, shared) : nobody;
                position[t] = loadConstant(xq[slotOf(entry[t])]);
            }
            HALITE_UNROLL
            for (int t = 0; t < tilesAtOnce; t++) {
                const int start = first + t * threads, place = start + lane;
                if (start >= size) break;
                const float r2 = probe.distance2(position[t].xyz() + shared.shifts[shiftOf(entry[t])].xyz());
                const unsigned near = simt::ballot(r2 < radii2.coulomb || place < int(row.maskedEnd));
                const unsigned forLj = simt::ballot(r2 < radii2.all && place < int(row.ljEnd));
                if (lane == 0) shared.votes[unsigned(start) / tileSize] = {near, forLj & ~near};
            }
        }
    }

    HALITE_INLINE RowEnds copyKept(const Row& row, simt::Thread thread, const Shared& shared) const
    {
        const int lane = thread.lane(), tiles = divideUp(int(row.size), tileSize);
        // Each lane counts one tile.
        const TileVotes own = lane < tiles ? shared.votes[lane] : TileVotes{};
        const int withLj = int(row.ljEnd) - lane * tileSize;
        const int nearWithLj =
            withLj < tileSize ? simt::votesBefore(own.near, std::max(withLj, 0)) : bitCount(own.near);
        const int ofTile = PackedCounts::of(bitCount(own.near), nearWithLj, bitCount(own.ljOnly)).packed;
        const int upToTile = simt::runningSum(ofTile, lane);
        const PackedCounts total{simt::fromLane(upToTile, simt::warpWidth - 1)};
        const int chargeEnd = ljOnlyStart(total.nearWithLj(), total.near(), total.ljOnly());

        Entry* const inner = innerEntries.data() + row.firstEntry();
        for (int tile = thread.warp(); tile < tiles; tile += warps) {
            const PackedCounts before{simt::fromLane(upToTile - ofTile, tile)};
            const TileVotes votes = shared.votes[tile];
            const bool isNear = (votes.near >> lane & 1) != 0;
            const unsigned alike = isNear ? votes.near : votes.ljOnly;
            const int first = isNear ? before.near() : chargeEnd + before.ljOnly();
            if ((alike >> lane & 1) != 0)
                inner[unsigned(first + simt::votesBefore(alike, lane))] = entryAt(row, tile * tileSize + lane, shared);
        }
        if (total.near() + thread.index < chargeEnd) inner[total.near() + thread.index] = nobody;
        return {int(row.maskedEnd), total.nearWithLj(), chargeEnd, chargeEnd + total.ljOnly()};
    }
};

} // namespace

void pruneFewRows(const Launch& launch, const PruneArguments& arguments)
{
    simt::launchBlocks(launch, arguments.turn.rowsInPart, FewRowsKernel{arguments});
}

} // namespace halite
