// The prune-only kernel. A warp copies the entries of one outer row that are within the Coulomb radius to the inner
// list, in order. Those that are near enough for Lennard-Jones alone wait in shared memory, and go last.
#include "nbnxm_gpu/gpu_backend.hpp"

#include "core/device/simt.hpp"
#include "nbnxm/cluster_probe.hpp"
#include "nbnxm_gpu/architecture.hpp"
#include "nbnxm_gpu/prune_arguments.hpp"

namespace halite {
namespace {

using RowEntries = std::array<Entry, longestRow>;

/// Writes one row of the inner list, from the tiles of the outer row in order.
class InnerRowWriter {
public:
    HALITE_INLINE InnerRowWriter(const Row& outer, Entry* entries, RowEntries& waiting, int lane)
        : outer_(outer), entries_(entries), waiting_(waiting), lane_(lane)
    {
    }

    /// Takes the tile that starts at entry `first`. Those that wait are written no further than that tile's end.
    HALITE_INLINE void add(int first, Entry entry, bool isNear, bool isNearForLj)
    {
        const int place = first + lane_, ljEnd = outer_.ljEnd;
        const bool keep = isNear || place < int(outer_.maskedEnd);
        const unsigned votes = simt::ballot(keep);
        if (keep) entries_[unsigned(kept_ + simt::votesBefore(votes, lane_))] = entry;
        kept_ += bitCount(votes);
        if (first >= ljEnd) return;
        keptWithLj_ += bitCount(simt::ballot(keep && place < ljEnd));
        const bool waits = !keep && isNearForLj && place < ljEnd;
        const unsigned waiting = simt::ballot(waits);
        if (waits) waiting_[ljOnly_ + simt::votesBefore(waiting, lane_)] = entry;
        ljOnly_ += bitCount(waiting);
    }

    HALITE_INLINE Row finish()
    {
        const int chargeEnd = ljOnlyStart(keptWithLj_, kept_, ljOnly_);
        if (kept_ + lane_ < chargeEnd) entries_[kept_ + lane_] = nobody;
        simt::syncWarp();
        for (int k = lane_; k < ljOnly_; k += tileSize) entries_[chargeEnd + k] = waiting_[k];
        return makeRow(outer_.cluster, outer_.firstTile, outer_.firstMask,
                       {int(outer_.maskedEnd), keptWithLj_, chargeEnd, chargeEnd + ljOnly_});
    }

private:
    Row outer_;
    Entry* entries_;
    RowEntries& waiting_;
    int lane_;
    int kept_ = 0, keptWithLj_ = 0, ljOnly_ = 0;
};

struct PruneKernel : PruneArguments {
    static constexpr int threads = simt::warpWidth, blocksPerMultiprocessor = 24;
    /// The loads of this many tiles are in flight at once.
    static constexpr int tilesAtOnce = 4;

    struct Shared {
        Shifts shifts;
        RowEntries staged; ///< the outer row, and in the place of what has been read, the entries that wait
    };

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        const Range rows = turn.rows();
        const int index = rows.begin + thread.block, lane = thread.index;
        if (index >= rows.end) return;
        const Row row = loadConstant(outerRows[index]);
        const int size = row.size;
        const Entry* const outer = outerEntries.data() + row.firstEntry();
        if (lane < shiftCount) shared.shifts[lane] = loadConstant(geometry->shifts[lane]);
        const ClusterProbe probe(xq, row.cluster);
        if constexpr (pruneStagesEntries)
            for (int k = lane; k < size; k += tileSize) shared.staged[k] = loadOnce(outer[k]);

        InnerRowWriter writer(row, innerEntries.data() + row.firstEntry(), shared.staged, lane);
        for (int first = 0; first < size; first += tilesAtOnce * tileSize) {
            std::array<Entry, tilesAtOnce> entry{};
            std::array<Float4, tilesAtOnce> position{};
            HALITE_UNROLL
            for (int t = 0; t < tilesAtOnce; t++) {
                const int k = first + t * tileSize + lane;
                entry[t] = k >= size ? nobody : pruneStagesEntries ? shared.staged[k] : loadOnce(outer[k]);
                position[t] = loadConstant(xq[slotOf(entry[t])]);
            }
            simt::syncWarp();
            HALITE_UNROLL
            for (int t = 0; t < tilesAtOnce; t++) {
                if (first + t * tileSize >= size) break;
                const float r2 = probe.distance2(position[t].xyz() + shared.shifts[shiftOf(entry[t])].xyz());
                writer.add(first + t * tileSize, entry[t], r2 < radii2.coulomb, r2 < radii2.all);
            }
        }
        const Row inner = writer.finish();
        if (lane == 0) innerRows[index] = inner;
    }
};

} // namespace

void GpuPairBackend::prune(const PairWork& work, const char* name, int parts, const ListRadii& radii)
{
    const SlottedAtoms& atoms = work.grid.atoms();
    Launch launch(work.stream, name);
    const PruneArguments arguments{.turn = PruneTurn::of(launch, work, parts),
                                   .radii2 = SquaredRadii::of(radii),
                                   .geometry = work.parameters.geometry(launch),
                                   .xq = launch.read(atoms.xq, atoms.reach(work.locality)),
                                   .outerRows = launch.read(work.list.outerRows),
                                   .outerEntries = launch.read(work.list.outerEntries),
                                   .innerRows = launch.write(work.list.innerRows),
                                   .innerEntries = launch.write(work.list.innerEntries)};
    constexpr int fewRows = 1000;
    if (arguments.turn.rowsInPart < fewRows)
        pruneFewRows(launch, arguments);
    else
        simt::launchBlocks(launch, arguments.turn.rowsInPart, PruneKernel{arguments});
}

} // namespace halite
