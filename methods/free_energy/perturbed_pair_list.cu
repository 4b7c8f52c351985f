#include "methods/free_energy/perturbed_pair_list.hpp"

namespace halite {
namespace {

/// The list's buffer is sized for clusters of atoms, which bring in pairs from about this much further away, in nm.
constexpr double clusterMargin = 0.1;

/// The dummy atom and the padding atom in the slot after it.
constexpr AtomPair farApart{slotOf(nobody) + 1, nobody};

struct FindPerturbed {
    std::span<const AtomIdentity> identities;
    std::span<const std::uint8_t> isPerturbed;

    template<class Use>
    HALITE_INLINE void operator()(int slot, const Use& use) const
    {
        if (identities[slot].id >= 0 && isPerturbed[identities[slot].moltypeAtom] != 0) use(slot);
    }
};

/// `lanes` items share the columns around each perturbed atom.
struct FindPairs {
    Locality locality;
    int lanes, homeEnd;
    float radius;
    Int3 periodic;
    Shifts shifts;
    GridView home, halo;
    std::span<const int> perturbedSlots;
    std::span<const std::uint8_t> isPerturbed;
    std::span<const Float4> xq;
    std::span<const AtomIdentity> identities;
    std::span<const int> exclusionStarts, exclusions;

    template<class Use>
    HALITE_INLINE void operator()(int item, const Use& use) const
    {
        const int slot = perturbedSlots[item / lanes];
        const bool isHome = slot < homeEnd;
        if (locality == Locality::local && !isHome) return;
        const GridView& grid = locality == Locality::nonLocal && isHome ? halo : home;
        for (int shift = 0; shift < int(shifts.size()); shift++) {
            const Vec3 x = xq[slot].xyz() - shifts[shift].xyz();
            if (!reaches(grid.geometry.bounds, x, shift)) continue;
            forEachCandidate(grid, x, item % lanes, [&](int other) {
                if (norm2(xq[other].xyz() - x) < radius * radius && isListedUnder(slot, other))
                    use(AtomPair{slot, makeEntry(other, shift)});
            });
        }
    }

    HALITE_INLINE bool reaches(const Bounds& bounds, const Vec3& x, int shift) const
    {
        const Int3 steps = shiftSteps(shift);
        bool overlaps = true;
        for (int d = 0; d < 3; d++)
            overlaps = overlaps && (steps[d] == 0 || periodic[d] != 0) && x[d] - radius < bounds.high[d] &&
                       x[d] + radius > bounds.low[d];
        return overlaps;
    }

    /// Visits the atoms in this lane's share of the columns that meet the cube around `x`.
    template<class Visit>
    HALITE_INLINE void forEachCandidate(const GridView& grid, const Vec3& x, int lane, const Visit& visit) const
    {
        const GridGeometry& g = grid.geometry;
        const Range alongX{g.cellAt(0, x.x - radius), g.cellAt(0, x.x + radius) + 1};
        const Range alongY{g.cellAt(1, x.y - radius), g.cellAt(1, x.y + radius) + 1};
        for (int index = lane; index < alongX.size() * alongY.size(); index += lanes) {
            const int column = g.column(alongX.begin + index / alongY.size(), alongY.begin + index % alongY.size());
            const Range slots{grid.columnStarts[column], grid.columnStarts[column + 1]};
            const int end = lowerBound(grid.keys, slots, g.key(column, x.z + radius) + 1);
            for (int other = lowerBound(grid.keys, slots, g.key(column, x.z - radius)); other < end; other++)
                visit(other);
        }
    }

    /// A pair of two perturbed atoms is listed under the lower slot.
    HALITE_INLINE bool isListedUnder(int slot, int other) const
    {
        const AtomIdentity own = identities[slot], partner = identities[other];
        if (partner.id == own.id || (isPerturbed[partner.moltypeAtom] != 0 && other < slot)) return false;
        const Range excluded{exclusionStarts[own.moltypeAtom], exclusionStarts[own.moltypeAtom + 1]};
        const int found = lowerBound(exclusions, excluded, partner.id - own.id);
        return found == excluded.end || exclusions[found] != partner.id - own.id;
    }
};

} // namespace

PerturbedPairList::PerturbedPairList(const Topology& topology, const PairForces& pairs, Stream& stream)
    : pairs_(pairs),
      isPerturbed_(uploaded(
          stream, "perturbed moltype atoms",
          tabulateMoltypeAtoms(topology, [](const MoleculeType& molecule,
                                            int atom) { return std::uint8_t(molecule.atoms[atom].isPerturbed()); }))),
      perturbedSlots_(stream, "perturbed slots", "search: perturbed pairs"),
      lists_{{stream, "perturbed pairs", "search: perturbed pairs"},
             {stream, "perturbed pairs", "search: perturbed pairs"}}
{
}

void PerturbedPairList::search(const Box& box)
{
    const Grid& grid = pairs_.grid();
    const SlottedAtoms& atoms = grid.atoms();
    const bool hasWholeSystem = grid.periodic() == Int3{1, 1, 1};
    perturbedSlots_.fill(atoms.identities.count(), hasWholeSystem, [&](Launch& launch) {
        return FindPerturbed{launch.read(atoms.identities), launch.read(isPerturbed_)};
    });
    constexpr int threadsToFillGpu = 1 << 16, mostLanes = 64;
    const int count = perturbedSlots_.count();
    const int lanes = atoms.xq.device().isCpu() ? 1 : std::clamp(threadsToFillGpu / std::max(count, 1), 1, mostLanes);
    for (const Locality locality : localities) {
        if (locality == Locality::nonLocal && hasWholeSystem) continue;
        const bool hasPairs = !grid.homeClusters().empty() && !atoms.slots[locality].empty();
        const int items = hasPairs ? count * lanes : 0;
        const auto finderFor = [&](Launch& launch) {
            return FindPairs{locality,
                             lanes,
                             atoms.slots.local.end,
                             float(pairs_.plan().outer.all + clusterMargin),
                             grid.periodic(),
                             shiftVectors(box),
                             grid.view(launch, Locality::local),
                             grid.view(launch, locality),
                             launch.read(perturbedSlots_.values()),
                             launch.read(isPerturbed_),
                             launch.read(atoms.xq),
                             launch.read(atoms.identities),
                             launch.read(pairs_.potential().exclusionStarts()),
                             launch.read(pairs_.potential().exclusions())};
        };
        if (grid.keepsListSizes())
            lists_[locality].fillSteadily(items, farApart, finderFor);
        else
            lists_[locality].fill(items, false, finderFor);
    }
}

} // namespace halite
