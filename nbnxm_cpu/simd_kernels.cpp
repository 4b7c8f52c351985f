#include "nbnxm_cpu/simd_kernels.hpp"

#include "nbnxm/tile.hpp"
#include "nbnxm_cpu/pack.hpp"

#ifdef HALITE_SIMD_TARGET
static_assert(HWY_TARGET == HALITE_SIMD_TARGET, "the compiler's flags give another instruction set than is meant");
#endif

namespace halite::HALITE_SIMD_NAMESPACE {
namespace {

/// One pack's worth of a list, filled up with `filler` where the list ends.
template<class T>
struct Lanes {
    std::array<T, packWidth> values;

    HALITE_INLINE Lanes(std::span<const T> list, int first, T filler)
    {
        if (first + packWidth <= int(list.size()))
            memcpy(values.data(), &list[first], sizeof(values));
        else
            for (int lane = 0; lane < packWidth; lane++)
                values[lane] = first + lane < int(list.size()) ? list[first + lane] : filler;
    }
};

/// x, y, z and q of the images that the entries name.
HALITE_INLINE std::array<Pack, 4> loadAtoms(const Lanes<Entry>& entries, const Shifts& shifts,
                                            std::span<const Float4> xq)
{
    const auto atomAt = [&](int lane) {
        const Entry entry = entries.values[lane];
        return hn::Add(hn::Load(Quad(), &xq[slotOf(entry)].x), hn::Load(Quad(), &shifts[shiftOf(entry)].x));
    };
    return transposed({Pack(joinQuads(Floats(), 0, atomAt)), Pack(joinQuads(Floats(), 1, atomAt)),
                       Pack(joinQuads(Floats(), 2, atomAt)), Pack(joinQuads(Floats(), 3, atomAt))});
}

HALITE_INLINE LjAtom<Pack> loadLj(const Lanes<Entry>& entries, std::span<const LjAtom<float>> lj)
{
    return gather(lj.data(), [&](int lane) { return slotOf(entries.values[lane]); });
}

HALITE_INLINE void addToAtoms(const Lanes<Entry>& entries, const Vector3<Pack>& force, std::span<Float4> forces)
{
    const std::array<Pack, 4> quads = transposed({force.x, force.y, force.z, Pack(0)});
    for (int first = 0; first < 4; first++)
        splitQuads(Floats(), first, quads[first].raw, [&](int lane, hn::Vec<Quad> quad) {
            float* const target = &forces[slotOf(entries.values[lane])].x;
            hn::Store(hn::Add(hn::Load(Quad(), target), quad), Quad(), target);
        });
}

SiftedCounts sift(const SiftInput& in, std::span<const Entry> from, std::span<Entry> near, std::span<Entry> further)
{
    SiftedCounts counts{};
    for (int first = 0; first < int(from.size()); first += packWidth) {
        const Lanes<Entry> entries(from, first, nobody);
        const auto [x, y, z, q] = loadAtoms(entries, in.shifts, in.xq);
        const Pack r2 = in.probe.distance2(Vector3<Pack>{x, y, z});
        const auto within = [&](float radius2) { return hn::RebindMask(Words(), (r2 < Pack(radius2)).raw); };
        const auto store = [&](auto chosen, Entry* to) {
            return int(hn::CompressBlendedStore(hn::LoadU(Words(), entries.values.data()), chosen, Words(), to));
        };
        const auto isNear = within(in.radii2.coulomb);
        counts.near += store(isNear, near.data() + counts.near);
        if (!further.empty())
            counts.further += store(hn::AndNot(isNear, within(in.radii2.all)), further.data() + counts.further);
    }
    return counts;
}

template<class Potential, Output output>
class RowKernel {
public:
    HALITE_INLINE RowKernel(const SimdPairInput& in, const Potential& potential, const Row& row,
                            std::span<Float4> forces)
        : in_(in), potential_(potential), row_(row), forces_(forces), cluster_(in.xq, in.lj, row.cluster)
    {
    }

    HALITE_INLINE void run(PairSums* sums)
    {
        runPacks<EntryKind::masked>(row_.maskedEnd);
        runPacks<EntryKind::withLj>(row_.ljEnd);
        [[maybe_unused]] const int ljDone = place_;
        runPacks<EntryKind::chargeOnly>(row_.chargeEnd);
        if constexpr (Potential::hasTwoRadii) {
            place_ = std::max<int>(ljDone, row_.chargeEnd); // the last pack may have run on into these entries
            runPacks<EntryKind::ljOnly>(row_.size);
        }
        for (int i = 0; i < clusterSize; i++) {
            const Vector3<Pack>& force = cluster_.forces[i];
            Float4& total = forces_[int(row_.cluster) * clusterSize + i];
            total.x += sumOfLanes(force.x);
            total.y += sumOfLanes(force.y);
            total.z += sumOfLanes(force.z);
        }
        if constexpr (output == Output::forcesAndSums) {
            const Symmetric3<Pack> v = cluster_.virial();
            sums->virial += {sumOfLanes(v.xx), sumOfLanes(v.yy), sumOfLanes(v.zz),
                             sumOfLanes(v.xy), sumOfLanes(v.xz), sumOfLanes(v.yz)};
            sums->energies[0] += sumOfLanes(cluster_.coulombEnergy);
            sums->energies[1] += sumOfLanes(cluster_.ljEnergy);
        }
    }

private:
    template<EntryKind kind>
    HALITE_INLINE void runPacks(int end)
    {
        for (; place_ < end; place_ += packWidth) {
            const Lanes<Entry> entries(in_.entries.subspan(row_.firstEntry(), row_.size), place_, nobody);
            const auto [x, y, z, q] = loadAtoms(entries, in_.shifts, in_.xq);
            const JAtom<Pack> j{
                {x, y, z}, q, kind == EntryKind::chargeOnly ? LjAtom<Pack>{Pack(0), Pack(0)} : loadLj(entries, in_.lj)};
            auto masks = hn::Zero(Words());
            if constexpr (kind == EntryKind::masked) {
                const Lanes<PairMask> narrow(in_.masks.subspan(row_.firstMask, row_.maskedEnd), place_, allPairs);
                masks = hn::PromoteTo(Words(), hn::LoadU(hn::Rebind<PairMask, Words>(), narrow.values.data()));
            }
            const auto maskBit = [&](int bit) {
                return PackMask{hn::RebindMask(Floats(), hn::TestBit(masks, hn::Set(Words(), 1U << bit)))};
            };
            addToAtoms(entries, cluster_.template meet<kind>(potential_, j, maskBit), forces_);
        }
    }

    const SimdPairInput& in_;
    const Potential& potential_;
    Row row_;
    std::span<Float4> forces_;
    int place_ = 0;
    ICluster<Pack, output> cluster_;
};

template<Output output, class Potential>
void runRows(const SimdPairInput& in, const Potential potential, std::span<const Row> rows, std::span<Float4> forces,
             PairSums* sums)
{
    for (const Row& row : rows)
        if (row.size > 0) RowKernel<Potential, output>(in, potential, row, forces).run(sums);
}

void addForces(const SimdPairInput& in, std::span<const Row> rows, std::span<Float4> forces, PairSums* sums)
{
    in.potential.visit([&](const auto& potential) {
        if (sums)
            runRows<Output::forcesAndSums>(in, potential, rows, forces, sums);
        else
            runRows<Output::forces>(in, potential, rows, forces, sums);
    });
}

} // namespace

extern const SimdKernels kernels;
constinit const SimdKernels kernels{HALITE_SIMD_NAME, sift, addForces};

} // namespace halite::HALITE_SIMD_NAMESPACE
