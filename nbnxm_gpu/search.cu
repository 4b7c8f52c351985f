// The pair search. A warp gathers one cluster's neighbours in shared memory, and writes them out a row at a time.
#include "nbnxm_gpu/gpu_backend.hpp"

#include "core/device/listing.hpp"
#include "core/device/simt.hpp"
#include "nbnxm/neighbourhood.hpp"

namespace halite {
namespace {

struct ListOutput {
    std::span<ListUse> use;
    std::span<Row> rows;
    std::span<Entry> entries;
    std::span<PairMask> masks;
    int rowLength; ///< the most entries that a row gets
};

/// The prune fills up the last Coulomb tile, which may make a row longer than it was.
constexpr int spareTiles = 1;
constexpr int mostMasked = 4 * tileSize;

/// A warp's shared memory for the row that it is building.
struct RowSpace {
    std::array<Entry, longestRow> plain; ///< those with LJ from the front, the others from the back
    std::array<Entry, mostMasked> masked;
    std::array<PairMask, mostMasked> masks;
};

/// Collects a cluster's entries by EntryKind, and appends a row to the list whenever the space is nearly full.
class RowWriter {
public:
    HALITE_INLINE RowWriter(const ListOutput& out, RowSpace& space, int cluster, int lane)
        : out_(out), space_(space), cluster_(cluster), lane_(lane)
    {
    }

    /// Takes one entry from each lane that has `found` one.
    HALITE_INLINE void add(bool found, Entry entry, PairMask mask, EntryKind kind)
    {
        const unsigned masked = simt::ballot(found && kind == EntryKind::masked);
        const unsigned withLj = simt::ballot(found && kind == EntryKind::withLj);
        const unsigned chargeOnly = simt::ballot(found && kind == EntryKind::chargeOnly);
        if (found && kind == EntryKind::masked) {
            const int place = masked_ + simt::votesBefore(masked, lane_);
            space_.masked[place] = entry;
            space_.masks[place] = mask;
        } else if (found) {
            const bool front = kind == EntryKind::withLj;
            const int before = (front ? withLj_ : chargeOnly_) + simt::votesBefore(front ? withLj : chargeOnly, lane_);
            space_.plain[front ? before : longestRow - 1 - before] = entry;
        }
        masked_ += bitCount(masked);
        withLj_ += bitCount(withLj);
        chargeOnly_ += bitCount(chargeOnly);
        if (masked_ > mostMasked - tileSize || masked_ + withLj_ + chargeOnly_ > out_.rowLength - tileSize) flush();
    }

    HALITE_INLINE void flush()
    {
        const int ljEnd = masked_ + withLj_, size = ljEnd + chargeOnly_, tiles = divideUp(size, tileSize) + spareTiles;
        if (size == 0) return;
        ListUse at{};
        if (lane_ == 0) {
            ListUse& use = out_.use[0];
            at = ListUse{atomic::add(use.rows, 1), atomic::add(use.tiles, tiles), atomic::add(use.masks, masked_)};
        }
        at = ListUse{simt::fromLane(at.rows, 0), simt::fromLane(at.tiles, 0), simt::fromLane(at.masks, 0)};
        simt::syncWarp();
        const Row row = makeRow(cluster_, at.tiles, at.masks, {masked_, ljEnd, size, size});
        if (std::size_t(at.rows) < out_.rows.size() &&
            row.firstEntry() + std::size_t(tiles) * tileSize <= out_.entries.size() &&
            std::size_t(at.masks) + masked_ <= out_.masks.size()) {
            if (lane_ == 0) out_.rows[at.rows] = row;
            for (int k = lane_; k < size; k += tileSize)
                out_.entries[row.firstEntry() + k] =
                    k < masked_ ? space_.masked[k]
                                : space_.plain[k < ljEnd ? k - masked_ : longestRow - 1 - (k - ljEnd)];
            for (int k = lane_; k < masked_; k += tileSize) out_.masks[at.masks + k] = space_.masks[k];
        }
        simt::syncWarp();
        masked_ = withLj_ = chargeOnly_ = 0;
    }

private:
    const ListOutput& out_;
    RowSpace& space_;
    int cluster_, lane_;
    int masked_ = 0, withLj_ = 0, chargeOnly_ = 0;
};

struct SearchKernel {
    static constexpr int warps = 2, threads = warps * simt::warpWidth, blocksPerMultiprocessor = 10;
    using Shared = std::array<RowSpace, warps>;

    SearchInput in;
    ListOutput out;
    Range clusters;

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        const int cluster = clusters.begin + thread.block * warps + thread.warp(), lane = thread.lane();
        if (cluster >= clusters.end || in.identities[std::size_t(cluster) * clusterSize].id < 0) return;
        const Neighbourhood around(in, cluster);
        const ClusterProbe probe(in.xq, cluster);
        RowWriter writer(out, shared[thread.warp()], cluster, lane);

        for (unsigned shifts = simt::ballot(lane < shiftCount && around.reaches(lane)); shifts != 0;
             shifts &= shifts - 1) {
            const int shift = lowestBit(shifts);
            const ColumnRange columns = around.columns(shift);
            for (int first = 0; first < columns.count(); first += simt::warpWidth) {
                const Range slots =
                    first + lane < columns.count() ? around.candidates(columns, shift, first + lane) : Range{};
                sift(slots, shift, lane, around, probe, writer);
            }
        }
        writer.flush();
    }

    /// Each lane brings one column's candidates. They are laid end to end, so that every lane has one to test.
    HALITE_INLINE void sift(Range slots, int shift, int lane, const Neighbourhood& around, const ClusterProbe& probe,
                            RowWriter& writer) const
    {
        const int end = simt::runningSum(slots.size(), lane);
        const int total = simt::fromLane(end, simt::warpWidth - 1), toSlot = slots.end - end;
        const Vec3 offset = in.shifts[shift].xyz();
        for (int first = 0; first < total; first += simt::warpWidth) {
            const int candidate = std::min(first + lane, total - 1);
            int column = 0;
            HALITE_UNROLL
            for (int step = simt::warpWidth / 2; step > 0; step /= 2)
                if (simt::fromLane(end, column + step - 1) <= candidate) column += step;
            const int slot = candidate + simt::fromLane(toSlot, column);
            const SearchTag tag = loadConstant(in.grid.tags[slot]);
            const float r2 = probe.distance2(loadConstant(in.xq[slot]).xyz() + offset);
            const Entry entry = makeEntry(slot, shift);
            const PairMask mask = around.maskOf(entry, tag);
            const EntryKind kind = Neighbourhood::kindOf(mask, tag);
            const bool isNear = r2 < (kind == EntryKind::chargeOnly ? in.radii2.coulomb : in.radii2.all);
            writer.add(isNear && first + lane < total, entry, mask, kind);
        }
    }
};

struct KeyByCluster {
    std::span<const Row> rows;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int row) const { keys[row] = rows[row].cluster; }
};

/// A warp works through its row alone. If there are too few clusters to fill a GPU, shorter rows finish sooner.
int rowLength(int clusters)
{
    constexpr int fewClusters = 1000;
    return clusters < fewClusters ? 16 * tileSize : longestRow;
}

} // namespace

void GpuPairBackend::search(const PairWork& work, const ListRadii& radii)
{
    PairList& list = work.list;
    Buffer<ListUse>& counters = spaces_[work.locality].use;
    const Range clusters = work.grid.homeClusters();
    const std::size_t lastRows = list.outerRows.size(), lastEntries = list.outerEntries.size(),
                      lastMasks = list.masks.size();
    const auto sizeFor = [&](std::size_t last, std::size_t used) {
        return work.grid.keepsListSizes() ? steadySize(last, used) : used;
    };
    for (bool fitted = false; !fitted;) {
        list.outerRows.useCapacity();
        list.outerEntries.useCapacity();
        list.masks.useCapacity();
        clear(work.stream, "search: clear", counters);
        if (work.grid.keepsListSizes()) clear(work.stream, "search: clear", list.outerRows); // spare rows stay empty
        {
            Launch launch(work.stream, "search: pairs");
            const ListOutput out{launch.accumulate(counters), launch.write(list.outerRows),
                                 launch.write(list.outerEntries), launch.write(list.masks), rowLength(clusters.size())};
            simt::launchBlocks(launch, divideUp(clusters.size(), SearchKernel::warps),
                               SearchKernel{searchInput(launch, work.grid, work.potential, work.locality,
                                                        work.parameters.box(), radii),
                                            out, clusters});
        }
        const ListUse use = download(work.stream, counters).front();
        const std::size_t rows = sizeFor(lastRows, use.rows), masks = sizeFor(lastMasks, use.masks);
        const std::size_t entries = sizeFor(lastEntries, std::size_t(use.tiles) * tileSize);
        fitted = rows <= list.outerRows.size() && entries <= list.outerEntries.size() && masks <= list.masks.size();
        list.outerRows.resize(rows);
        list.outerEntries.resize(entries);
        list.masks.resize(masks);
    }
    if (reproducible_) orderRows(work);
}

/// Rows are numbered as their warps finish. That decides when each is pruned, and so how its sums are rounded.
void GpuPairBackend::orderRows(const PairWork& work)
{
    PairList& list = work.list;
    Sorter& sorter = spaces_[work.locality].rowSorter;
    const Range rows{0, list.outerRows.count()};
    sorter.keys().resize(rows.size());
    {
        Launch launch(work.stream, "search: order rows");
        forEach(launch, rows, KeyByCluster{launch.read(list.outerRows), launch.write(sorter.keys())});
    }
    sorter.sort(work.stream, work.grid.homeClusters().end);
    reorder(work.stream, "search: order rows", sorter, list.outerRows, list.innerRows);
}

} // namespace halite
