#include "listed/position_restraints.hpp"

#include "physics/listed_terms.hpp"

namespace halite {
namespace {

/// Indexed by whether the restraint is flat-bottomed.
constexpr std::array<std::string_view, 2> energyNames{"Position Rest.", "Flat-b. P-R."};

struct Restrain {
    const BoxGeometry* geometry;
    std::span<const SelectedAtom> restrained;
    std::span<const PositionRestraint> restraints;
    std::span<const int> starts;
    std::span<const ReferencePosition> references;
    std::span<const AtomIdentity> identities;
    std::span<const Float4> xq;
    ForceAdder addForce;

    template<class... Sums>
    HALITE_INLINE void operator()(int item, Sums&... sums) const
    {
        const auto [slot, member] = restrained[item];
        const ReferencePosition reference = references[member];
        const BoxF box = geometry->box;
        const Vec3 offset = box.nearestImage(xq[slot].xyz() - (box.cartesian(reference.scaled) + reference.fixed));
        const AtomIdentity atom = identities[slot];
        for (int k = starts[atom.moltypeAtom]; k < starts[atom.moltypeAtom + 1]; k++) {
            const RestraintResult<float> result = positionRestraint(restraints[k], offset);
            addForce.forThisThread()(slot, result.force);
            (addSums(restraints[k], result, offset + reference.fixed, sums), ...);
        }
    }

    /// The part of a reference position that scales with the box does no work when the box is strained.
    static HALITE_INLINE void addSums(const PositionRestraint& restraint, const RestraintResult<float>& result,
                                      const Vec3& arm, TermSums<2>& sums)
    {
        sums.energies[restraint.isFlatBottomed ? 1 : 0] += result.energy;
        const Vec3 diagonal = -0.5F * scaled(arm, result.force);
        sums.virial += Tensor{diagonal.x, diagonal.y, diagonal.z, 0, 0, 0};
    }
};

std::vector<int> restrainedIds(const Topology& topology)
{
    std::vector<int> ids(topology.referencePositions.size());
    std::ranges::transform(topology.referencePositions, ids.begin(), &ReferencePosition::id);
    return ids;
}

} // namespace

void PositionRestraints::declareEnergies(const Topology& topology, ForceSums& sums)
{
    const auto counts = topology.moleculeCounts();
    for (std::size_t type = 0; type < counts.size(); type++)
        for (const PositionRestraint& restraint : topology.moleculeTypes[type].positionRestraints)
            if (counts[type] > 0) sums.declare({energyNames[restraint.isFlatBottomed ? 1 : 0]});
}

PositionRestraints::PositionRestraints(const Topology& topology, Stream& searchStream, SumLayout& sums)
    : restrained_(searchStream, restrainedIds(topology)), sums_(sums.reserve(energyNames)),
      restraints_(searchStream.device(), "position restraints"), starts_(searchStream.device(), "restraint starts"),
      references_(uploaded(searchStream, "reference positions", topology.referencePositions))
{
    std::vector<PositionRestraint> restraints;
    std::vector<int> starts{0};
    for (const MoleculeType& molecule : topology.moleculeTypes) {
        auto next = molecule.positionRestraints.begin();
        for (int atom = 0; atom < int(molecule.atoms.size()); atom++) {
            for (; next != molecule.positionRestraints.end() && next->atom == atom; ++next) restraints.push_back(*next);
            starts.push_back(int(restraints.size()));
        }
    }
    upload(searchStream, restraints_, restraints);
    upload(searchStream, starts_, starts);
}

TermCount PositionRestraints::onSearch(const SlottedAtoms& atoms, const Box& /*box*/, const Int3& /*periodic*/)
{
    restrained_.update(atoms.identities, atoms.slots.local.end);
    return {};
}

void PositionRestraints::addForces(Stream& stream, Locality locality, const ForceContext& context)
{
    const Range items{0, restrained_.atoms().count()};
    if (locality != Locality::local || items.empty()) return;
    SlottedAtoms& atoms = context.atoms;
    Launch launch(stream, "position restraints");
    const Restrain restrain{context.parameters.geometry(launch),
                            launch.read(restrained_.atoms()),
                            launch.read(restraints_),
                            launch.read(starts_),
                            launch.read(references_),
                            launch.read(atoms.identities),
                            launch.read(atoms.xq, atoms.slots.local),
                            atoms.adder(launch, atoms.slots.local)};
    forEach(launch, items, restrain, sums_.in(context.sums));
}

} // namespace halite
