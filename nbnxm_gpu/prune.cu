// The prune-only kernel. A warp copies the near entries of one outer row to the inner list, in order.
#include "nbnxm_gpu/gpu_backend.hpp"

#include "core/device/simt.hpp"
#include "nbnxm/cluster_probe.hpp"
#include "nbnxm_gpu/architecture.hpp"

namespace halite {
namespace {

struct PruneKernel {
    static constexpr int warps = 2, threads = warps * simt::warpWidth, blocksPerMultiprocessor = 16;
    /// The loads of this many tiles are in flight at once.
    static constexpr int tilesAtOnce = 4;
    using Shared = std::array<std::array<Entry, pruneStagesEntries ? longestRow : 1>, warps>;

    PruneTurn turn;
    float radius;
    const BoxGeometry* geometry;
    std::span<const Float4> xq;
    std::span<const Row> outerRows;
    std::span<const Entry> outerEntries;
    std::span<Row> innerRows;
    std::span<Entry> innerEntries;

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        const Range rows = turn.rows(int(outerRows.size()));
        const int index = rows.begin + thread.block * warps + thread.warp(), lane = thread.lane();
        if (index >= rows.end) return;
        const Row row = loadConstant(outerRows[index]);
        const int size = row.size, maskedEnd = row.maskedEnd, ljEnd = row.ljEnd;
        const auto outer = outerEntries.subspan(row.firstEntry(), size);
        const auto inner = innerEntries.subspan(row.firstEntry(), size);
        auto& staged = shared[thread.warp()];
        if constexpr (pruneStagesEntries)
            for (int k = lane; k < size; k += tileSize) staged[k] = loadOnce(outer[k]);

        const ClusterProbe probe(xq, row.cluster, radius);
        int kept = 0, keptWithLj = 0;
        for (int first = lane; first - lane < size; first += tilesAtOnce * tileSize) {
            std::array<Entry, tilesAtOnce> entry{};
            std::array<Float4, tilesAtOnce> position{};
            HALITE_UNROLL
            for (int t = 0; t < tilesAtOnce; t++) {
                const int k = first + t * tileSize;
                entry[t] = k >= size ? nobody : pruneStagesEntries ? staged[k] : loadOnce(outer[k]);
            }
            HALITE_UNROLL
            for (int t = 0; t < tilesAtOnce; t++) position[t] = loadConstant(xq[slotOf(entry[t])]);
            HALITE_UNROLL
            for (int t = 0; t < tilesAtOnce; t++) {
                const int k = first + t * tileSize;
                const Vec3 shift = loadConstant(geometry->shifts[shiftOf(entry[t])]).xyz();
                const bool keep = probe.isNear(position[t].xyz() + shift) || k < maskedEnd;
                const unsigned votes = simt::ballot(keep);
                if (keep) inner[kept + simt::votesBefore(votes, lane)] = entry[t];
                kept += bitCount(votes);
                keptWithLj += bitCount(simt::ballot(keep && k < ljEnd));
            }
        }
        if (lane == 0)
            innerRows[index] = makeRow(row.cluster, row.firstTile, row.firstMask, maskedEnd, keptWithLj, kept);
    }
};

} // namespace

void GpuPairBackend::prune(const PairWork& work, const char* name, int parts, double radius)
{
    const SlottedAtoms& atoms = work.grid.atoms();
    Launch launch(work.stream, name);
    simt::launchBlocks(launch, divideUp(work.list.outerRows.count(), parts * PruneKernel::warps),
                       PruneKernel{.turn = PruneTurn::of(launch, work, parts),
                                   .radius = float(radius),
                                   .geometry = work.parameters.geometry(launch),
                                   .xq = launch.read(atoms.xq, atoms.reach(work.locality)),
                                   .outerRows = launch.read(work.list.outerRows),
                                   .outerEntries = launch.read(work.list.outerEntries),
                                   .innerRows = launch.write(work.list.innerRows),
                                   .innerEntries = launch.write(work.list.innerEntries)});
}

} // namespace halite
