// The pair energies between energy groups.
#include "nbnxm/pair_forces.hpp"

#include "core/device/for_each.hpp"

namespace halite {
namespace {

struct GroupInput {
    const BoxGeometry* geometry;
    std::span<const Row> rows;
    std::span<const Entry> entries;
    std::span<const PairMask> masks;
    std::span<const Float4> xq;
    std::span<const LjAtom<float>> lj;
    std::span<const AtomIdentity> identities;
    GroupEnergiesView groups;
};

/// Neighbours are mostly of one energy group, so their energy is summed in registers until the group changes.
class RunningSum {
public:
    HALITE_INLINE void add(GroupPairEnergies& target, const PairResult<float>& pair)
    {
        if (&target != target_) flush();
        target_ = &target;
        coulomb_ += pair.coulombEnergy;
        lj_ += pair.ljEnergy;
    }

    HALITE_INLINE void flush()
    {
        if (target_) {
            atomic::addExactly(target_->coulomb, coulomb_);
            atomic::addExactly(target_->lj, lj_);
        }
        coulomb_ = lj_ = 0;
    }

private:
    GroupPairEnergies* target_ = nullptr;
    float coulomb_ = 0, lj_ = 0;
};

/// The first items are the i-atoms of all rows. The others are slots, for the atoms' Ewald or reaction-field self
/// energy.
template<class Potential>
struct AddToGroups {
    GroupInput in;
    Potential potential;
    int firstSlot;

    HALITE_INLINE void operator()(int item) const
    {
        RunningSum sum;
        if (const int rowAtoms = int(in.rows.size()) * clusterSize; item < rowAtoms)
            addRow(in.rows[item / clusterSize], item % clusterSize, sum);
        else
            addSelf(firstSlot + item - rowAtoms, sum);
        sum.flush();
    }

    HALITE_INLINE void addRow(const Row& row, int i, RunningSum& sum) const
    {
        const int own = int(row.cluster) * clusterSize + i;
        const Float4 xq = in.xq[own];
        for (int k = 0; k < int(row.size) && in.identities[own].id >= 0; k++) {
            const Entry entry = in.entries[row.firstEntry() + k];
            const int other = slotOf(entry);
            const float r2 = pairDistance2(xq.xyz() - (in.xq[other].xyz() + in.geometry->shifts[shiftOf(entry)].xyz()));
            if (r2 >= potential.cutoffs.all) continue;
            const unsigned mask = (k < int(row.maskedEnd) ? in.masks[row.firstMask + k] : allPairs) >> i;
            sum.add(in.groups.between(in.identities[own], in.identities[other]),
                    potential.template between<EntryKind::masked>(r2, xq.w * in.xq[other].w, in.lj[own], in.lj[other],
                                                                  (mask & 1) != 0, (mask >> clusterSize & 1) != 0));
        }
    }

    HALITE_INLINE void addSelf(int slot, RunningSum& sum) const
    {
        const AtomIdentity atom = in.identities[slot];
        if (atom.id < 0) return;
        const PairResult<float> twice = potential.template between<EntryKind::masked>(
            0.0F, in.xq[slot].w * in.xq[slot].w, in.lj[slot], in.lj[slot], false, true);
        sum.add(in.groups.between(atom, atom), PairResult<float>{0, twice.coulombEnergy / 2, twice.ljEnergy / 2});
    }
};

} // namespace

void PairForces::addGroupEnergies(Locality locality, GroupEnergies& energies)
{
    const PairList& list = lists_[locality];
    const SlottedAtoms& atoms = grid_.atoms();
    const Range ownSlots = locality == Locality::local ? atoms.slots.local : Range{};
    const Range items{0, list.innerRows.count() * clusterSize + ownSlots.size()};
    if (items.empty()) return;
    Launch launch(*streams_[locality], "energy groups");
    const GroupInput input{parameters_.geometry(launch),
                           launch.read(list.innerRows),
                           launch.read(list.innerEntries),
                           launch.read(list.masks),
                           launch.read(atoms.xq, atoms.reach(locality)),
                           launch.read(grid_.lj()),
                           launch.read(atoms.identities),
                           energies.accumulate(launch)};
    potential_.terms(launch).visit([&]<class Potential>(const Potential& potential) {
        forEach(launch, items, AddToGroups<Potential>{input, potential, ownSlots.begin});
    });
}

} // namespace halite
