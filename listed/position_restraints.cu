#include "listed/position_restraints.hpp"

#include "core/device/for_each.hpp"
#include "physics/listed_terms.hpp"

namespace halite {
namespace {

struct Restrain {
    BoxF box;
    std::span<const PositionRestraint> restraints;
    std::span<const int> starts, anchoredIds;
    std::span<const RestraintAnchor> anchors;
    std::span<const AtomIdentity> identities;
    std::span<const Float4> xq;
    ForceAdder addForce;

    template<class... Sums>
    HALITE_INLINE void operator()(int slot, Sums&... sums) const
    {
        const AtomIdentity atom = identities[slot];
        if (atom.id < 0) return;
        for (int k = starts[atom.kind]; k < starts[atom.kind + 1]; k++) {
            const RestraintAnchor& anchor = anchors[lowerBound(anchoredIds, Range{0, int(anchors.size())}, atom.id)];
            const Vec3 offset = box.nearestImage(xq[slot].xyz() - (box.cartesian(anchor.scaled) + anchor.fixed));
            const RestraintResult<float> result = positionRestraint(restraints[k], offset);
            addForce.forThisThread()(slot, result.force);
            (book(restraints[k], result, offset + anchor.fixed, sums), ...);
        }
    }

    /// The part of an anchor that scales with the box does no work when the box is strained.
    static HALITE_INLINE void book(const PositionRestraint& restraint, const RestraintResult<float>& result,
                                   const Vec3& arm, ForceSums& sums)
    {
        sums[restraint.isFlatBottomed ? EnergyKind::flatBottomedRestraint : EnergyKind::positionRestraint] +=
            result.energy;
        const Vec3 diagonal = -0.5F * scaled(arm, result.force);
        sums.virial += Tensor{diagonal.x, diagonal.y, diagonal.z, 0, 0, 0};
    }
};

} // namespace

PositionRestraints::PositionRestraints(const Topology& topology, Stream& stream)
    : restraints_(stream.device(), "position restraints"), starts_(stream.device(), "restraint starts"),
      anchoredIds_(stream.device(), "restrained atoms"),
      anchors_(uploaded(stream, "restraint anchors", topology.anchors))
{
    std::vector<PositionRestraint> restraints;
    std::vector<int> starts{0}, ids(topology.anchors.size());
    for (const MoleculeType& molecule : topology.moleculeTypes) {
        auto next = molecule.positionRestraints.begin();
        for (int atom = 0; atom < int(molecule.atoms.size()); atom++) {
            for (; next != molecule.positionRestraints.end() && next->atom == atom; ++next) restraints.push_back(*next);
            starts.push_back(int(restraints.size()));
        }
    }
    std::ranges::transform(topology.anchors, ids.begin(), &RestraintAnchor::id);
    upload(stream, restraints_, restraints);
    upload(stream, starts_, starts);
    upload(stream, anchoredIds_, ids);
}

void PositionRestraints::addForces(Stream& stream, const Box& box, SlottedAtoms& atoms, Buffer<ForceSums>* sums) const
{
    const Range slots = atoms.slots.local;
    if (anchors_.size() == 0 || slots.empty()) return;
    Launch launch(stream, "position restraints");
    const Restrain restrain{
        box.as<float>(),       launch.read(restraints_),      launch.read(starts_),         launch.read(anchoredIds_),
        launch.read(anchors_), launch.read(atoms.identities), launch.read(atoms.xq, slots), atoms.adder(launch, slots)};
    forEach(launch, slots, restrain, sums);
}

} // namespace halite
