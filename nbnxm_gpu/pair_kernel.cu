// The pair kernel. A warp keeps a row's eight i-atoms in registers and gives each lane its own j-atom, so the inner
// loop needs no exchange between lanes, and each j-force is one atomic addition.
#include "nbnxm_gpu/gpu_backend.hpp"

#include "core/device/for_each.hpp"
#include "core/device/simt.hpp"
#include "nbnxm/tile.hpp"
#include "nbnxm_gpu/block_timer.hpp"
#include "nbnxm_gpu/cluster_lj_table.hpp"

namespace halite {
namespace {

struct PairArrays {
    const BoxGeometry* geometry;
    std::span<const Row> rows;
    std::span<const Entry> entries;
    std::span<const PairMask> masks;
    std::span<const Float4> xq;
    std::span<const LjAtom<float>> lj;
    ForceAdder addForce;
    std::span<RowSums> rowSums;
    int ljTypes;
};

/// Reads one lane's entries of a row. An entry is fetched two tiles ahead and its atom one, to hide both latencies.
class RowReader {
public:
    HALITE_INLINE RowReader(const PairArrays& arrays, const Shifts& shifts, const Row& row, int lane)
        : arrays_(arrays), shifts_(shifts), entries_(arrays.entries.data() + row.firstEntry() + lane),
          left_(int(row.size) - lane), entry_(entryAhead(0)), nextEntry_(entryAhead(1)),
          xq_(loadConstant(arrays.xq[slotOf(entry_)])), lj_(loadConstant(arrays.lj[slotOf(entry_)]))
    {
    }

    /// The number of entries from this lane's current one to the end of the row.
    HALITE_INLINE int left() const { return left_; }
    HALITE_INLINE int slot() const { return slotOf(entry_); }

    /// `nextNeedsLj` is about the tile after this one.
    HALITE_INLINE JAtom<float> take(bool nextNeedsLj)
    {
        const JAtom<float> atom{xq_.xyz() + shifts_[shiftOf(entry_)].xyz(), xq_.w, lj_};
        entries_ += tileSize;
        left_ -= tileSize;
        entry_ = nextEntry_;
        xq_ = loadConstant(arrays_.xq[slotOf(entry_)]);
        if (nextNeedsLj) lj_ = loadConstant(arrays_.lj[slotOf(entry_)]);
        nextEntry_ = entryAhead(1);
        return atom;
    }

private:
    HALITE_INLINE Entry entryAhead(int tiles) const
    {
        return tiles * tileSize < left_ ? loadOnce(entries_[tiles * tileSize]) : nobody;
    }

    const PairArrays& arrays_;
    const Shifts& shifts_;
    const Entry* entries_;
    int left_;
    Entry entry_, nextEntry_;
    Float4 xq_;
    LjAtom<float> lj_;
};

/// Returns the warp's total for i-atom lane / 4. Each exchange halves the number of i-atoms that a lane still holds.
HALITE_INLINE Vec3 sumOverLanes(std::array<Vec3, clusterSize>& forces, int lane)
{
    const auto fromPartner = [](const Vec3& v, int bits) {
        return Vec3{simt::fromPartner(v.x, bits), simt::fromPartner(v.y, bits), simt::fromPartner(v.z, bits)};
    };
    // A choice between whole vectors would be compiled as an index into the array.
    const auto choose = [](bool first, const Vec3& a, const Vec3& b) {
        return Vec3{either(first, a.x, b.x), either(first, a.y, b.y), either(first, a.z, b.z)};
    };
    HALITE_UNROLL
    for (int held = clusterSize / 2; held >= 1; held /= 2) {
        const int bit = held * (simt::warpWidth / clusterSize);
        const bool upper = (lane & bit) != 0;
        HALITE_UNROLL
        for (int i = 0; i < clusterSize / 2; i++) {
            if (i >= held) continue;
            const Vec3 low = forces[i], high = forces[i + held];
            forces[i] = choose(upper, high, low) + fromPartner(choose(upper, low, high), bit);
        }
    }
    forces[0] += fromPartner(forces[0], 2);
    return forces[0] + fromPartner(forces[0], 1);
}

/// `OwnTable` is a ClusterLjTable, or none.
template<class Potential, Output output, class OwnTable = simt::NoSharedMemory>
struct PairKernel {
    static constexpr int threads = simt::warpWidth, blocksPerMultiprocessor = output == Output::forces ? 20 : 12;
    static constexpr bool hasOwnTable = std::is_same_v<OwnTable, ClusterLjTable>;
    /// The compiler saves registers by moving the loads of the next j-atom to a tile's end, where the warp then waits
    /// for them. A warp barrier holds them at the start. Look-ups in the whole table leave no registers for that.
    static constexpr bool holdsLoads = hasOwnTable || std::is_same_v<decltype(Potential::lj), LjByRule>;

    struct Shared {
        Shifts shifts; ///< one is needed as a tile starts, and must not queue behind the loads of the next tiles
        OwnTable ljTable;
    };

    PairArrays arrays;
    Potential potential;
    BlockTimer timer;

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        timer.start(thread);
        runRow(thread, shared);
        timer.stop(thread);
    }

    HALITE_INLINE void runRow(simt::Thread thread, Shared& shared) const
    {
        const Row row = loadConstant(arrays.rows[thread.block]);
        const int lane = thread.index;
        if (output == Output::forces && row.size == 0) return;
        if (lane < shiftCount) shared.shifts[lane] = loadConstant(arrays.geometry->shifts[lane]);
        RowReader reader(arrays, shared.shifts, row, lane);
        ICluster<float, output> cluster(arrays.xq, arrays.lj, row.cluster);
        const auto runAll = [&](const auto& terms) {
            simt::syncWarp();
            runTiles<EntryKind::masked>(terms, row, row.maskedEnd + lane, reader, cluster);
            runTiles<EntryKind::withLj>(terms, row, row.ljEnd + lane, reader, cluster);
            runTiles<EntryKind::chargeOnly>(terms, row, row.chargeEnd + lane, reader, cluster);
            if constexpr (Potential::hasTwoRadii)
                runTiles<EntryKind::ljOnly>(terms, row, row.size + lane, reader, cluster);
        };
        if constexpr (hasOwnTable)
            runAll(shared.ljTable.fill(potential, arrays.ljTypes, cluster.lj, lane));
        else
            runAll(potential);

        if constexpr (output == Output::forcesAndSums) {
            const Symmetric3<float> v = cluster.virial();
            const RowSums sums{simt::warpSum(cluster.coulombEnergy), simt::warpSum(cluster.ljEnergy),
                               Symmetric3<float>{simt::warpSum(v.xx), simt::warpSum(v.yy), simt::warpSum(v.zz),
                                                 simt::warpSum(v.xy), simt::warpSum(v.xz), simt::warpSum(v.yz)}};
            if (lane == 0) arrays.rowSums[thread.block] = sums;
        }
        constexpr int lanesPerAtom = simt::warpWidth / clusterSize;
        const Vec3 force = sumOverLanes(cluster.forces, lane);
        if (lane % lanesPerAtom == 0) arrays.addForce(int(row.cluster) * clusterSize + lane / lanesPerAtom, force);
    }

    template<EntryKind kind, class Terms>
    HALITE_INLINE void runTiles(const Terms& terms, const Row& row, int end, RowReader& reader,
                                ICluster<float, output>& cluster) const
    {
        for (const int last = int(row.size) - end; reader.left() > last;) {
            unsigned mask = allPairs;
            if (const int place = int(row.size) - reader.left();
                kind == EntryKind::masked && place < int(row.maskedEnd))
                mask = loadConstant(arrays.masks[row.firstMask + place]);
            const int slot = reader.slot();
            const JAtom<float> j = reader.take(kind != EntryKind::chargeOnly ||
                                               (Potential::hasTwoRadii && reader.left() - tileSize <= last));
#ifdef __CUDA_ARCH__
            if constexpr (holdsLoads) simt::syncWarp();
#endif
            const Vec3 force = cluster.template meet<kind>(terms, j, [&](int bit) { return (mask >> bit & 1) != 0; });
            if (slot != slotOf(nobody)) arrays.addForce(slot, force);
        }
    }
};

/// The search leaves the rows in any order, which must not show in the sums.
struct AddRowSums {
    std::span<const RowSums> rowSums;

    HALITE_INLINE void operator()(int row, PairSums& sums) const
    {
        const RowSums own = rowSums[row];
        using atomic::onGrid;
        const Symmetric3<float>& v = own.virial;
        sums.energies[0] += onGrid(own.coulomb);
        sums.energies[1] += onGrid(own.lj);
        sums.virial += Tensor{onGrid(v.xx), onGrid(v.yy), onGrid(v.zz), onGrid(v.xy), onGrid(v.xz), onGrid(v.yz)};
    }
};

} // namespace

void GpuPairBackend::addForces(const PairWork& work, const char* name, SumTarget<PairSums> sums, Piece piece)
{
    HALITE_ASSERT(piece.count == 1);
    SlottedAtoms& atoms = work.grid.atoms();
    const Range reach = atoms.reach(work.locality);
    const int rows = work.list.innerRows.count();
    Buffer<RowSums>& rowSums = spaces_[work.locality].rowSums;
    rowSums.resize(rows);

    Launch launch(work.stream, name);
    const PairArrays arrays{.geometry = work.parameters.geometry(launch),
                            .rows = launch.read(work.list.innerRows),
                            .entries = launch.read(work.list.innerEntries),
                            .masks = launch.read(work.list.masks),
                            .xq = launch.read(atoms.xq, reach),
                            .lj = launch.read(work.grid.lj()),
                            .addForce = atoms.adder(launch, reach),
                            .rowSums = launch.write(rowSums),
                            .ljTypes = work.potential.ljTableSide()};
    const BlockTimer timer(work.times ? launch.write(*work.times).data() : nullptr, rows);
    work.potential.terms(launch).visit([&]<class Potential>(const Potential& potential) {
        // A ClusterLjTable pays where nearly every pair has Lennard-Jones, as in the force fields that switch its
        // force.
        if constexpr (std::is_same_v<decltype(Potential::lj), LjByTable<ForceSwitch>>) {
            if (!sums && arrays.ljTypes <= ClusterLjTable::mostTypes) {
                simt::launchBlocks(launch, rows,
                                   PairKernel<Potential, Output::forces, ClusterLjTable>{arrays, potential, timer});
                return;
            }
        }
        if (sums)
            simt::launchBlocks(launch, rows, PairKernel<Potential, Output::forcesAndSums>{arrays, potential, timer});
        else
            simt::launchBlocks(launch, rows, PairKernel<Potential, Output::forces>{arrays, potential, timer});
    });
    if (sums) sumEach(launch, {0, rows}, AddRowSums{arrays.rowSums}, sums.accumulate(launch));
}

} // namespace halite
