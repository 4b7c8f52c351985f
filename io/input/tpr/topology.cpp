#include "io/input/tpr/topology.hpp"

#include "io/input/tpr/force_field.hpp"
#include "io/input/tpr/molecule_type.hpp"
#include "io/input/tpr/versions.hpp"

#include <algorithm>

namespace halite::tpr {
namespace {

/// The file has a position for every atom of a block with restraints. applyOptions() applies refcoord-scaling.
void readReferencePositions(Cursor& in, const MoleculeType& type, int molecules, int firstId,
                            std::vector<ReferencePosition>& references)
{
    const int count = in.count({.reals = 3}), size = int(type.atoms.size());
    // There are more where grompp has split the block around a QM or neural region: each part keeps them all.
    const int used = type.positionRestraints.empty() ? 0 : molecules * size;
    if (count < used) in.damaged("restrained molecules lack their reference positions");
    for (int atom = 0; atom < used; ++atom) {
        const Vec3 position = in.vector().as<float>();
        if (std::ranges::binary_search(type.positionRestraints, atom % size, {}, &PositionRestraint::atom))
            references.push_back({.id = firstId + atom, .fixed = position});
    }
    in.skip({.reals = 3}, count - used);
}

std::vector<MoleculeBlock> readBlocks(Cursor& in, const std::vector<MoleculeType>& types, int atomCount,
                                      std::vector<ReferencePosition>& references)
{
    in.enter("the list of molecules");
    std::vector<MoleculeBlock> blocks;
    std::int64_t atomsLeft = atomCount;
    for (int left = in.count({.integers = 5}); left > 0; --left) {
        const MoleculeBlock block{.type = in.index(types.size(), "molecule type"), .count = in.integer()};
        const int firstId = atomCount - int(atomsLeft);
        atomsLeft -= block.count * std::ssize(types[block.type].atoms);
        if (block.count < 0 || atomsLeft < 0) in.damaged("{} molecules do not fit in {} atoms", block.count, atomCount);
        in.skip({.integers = 1}); // the atoms of one molecule
        readReferencePositions(in, types[block.type], block.count, firstId, references);
        in.skipList({.reals = 3}); // the same in state B
        if (block.count > 0) blocks.push_back(block);
    }
    if (in.integer() != atomCount || atomsLeft != 0) in.damaged("the molecules do not add up to {} atoms", atomCount);
    return blocks;
}

void skipIntermolecularInteractions(Cursor& in, const ForceField& field, UnsupportedFeatures& unsupported)
{
    if (!in.has(version::intermolecular) || !in.flag()) return;
    for (const StoredFunction& stored : field.functions) {
        const int length = in.integer();
        in.skip({.integers = 1}, length);
        if (length > 0 && stored.function != findFunction("bonds", 5)) unsupported.inForces(intermolecularInteractions);
    }
}

/// The file has the derivatives per degree; the result has them per grid step.
CmapGrids readCmapGrids(Cursor& in, const std::vector<MoleculeType>& types)
{
    const int count = in.count({.reals = 4});
    CmapGrids maps{.side = in.integer()};
    if (count > 0 && maps.side <= 0) in.damaged("a CMAP has no points");
    for (int map = 0; map < count; ++map)
        for (int left = in.checkedCount(std::int64_t(maps.side) * maps.side, {.reals = 4}); left > 0; --left) {
            const double step = 360.0 / maps.side;
            maps.points.push_back(
                {float(in.real()), float(in.real() * step), float(in.real() * step), float(in.real() * step * step)});
        }
    for (const MoleculeType& type : types)
        for (const Term& term : type.terms)
            if (term.kind == TermKind::cmap && (term.parameters[0] < 0 || term.parameters[0] >= float(count)))
                in.damaged("a term uses a CMAP that is not there");
    return maps;
}

} // namespace

Topology readTopology(Cursor& in, const Symbols& symbols, int atomCount, UnsupportedFeatures& unsupported)
{
    Topology topology;
    topology.title = symbols.read(in);
    const ForceField field = readForceField(in, unsupported);
    topology.ljTypeCount = field.ljTypeCount;
    topology.lennardJones = field.lennardJones;
    topology.coulomb14Scale = field.coulomb14Scale;

    in.enter("the molecule types");
    std::vector<UnsupportedFeatures> lackingByType(in.count({.integers = int(field.functions.size())}));
    for (UnsupportedFeatures& ofType : lackingByType)
        topology.moleculeTypes.push_back(readMoleculeType(in, symbols, field, ofType));
    topology.blocks = readBlocks(in, topology.moleculeTypes, atomCount, topology.referencePositions);
    // Unsupported features are ignored in a molecule type that has no molecules.
    for (const MoleculeBlock& block : topology.blocks) unsupported.addAll(lackingByType[block.type]);

    in.enter("the topology");
    skipIntermolecularInteractions(in, field, unsupported);
    if (!in.has(version::atomicNumbersRemoved)) // with what an implicit solvent once took from each type
        in.skipList({.integers = 1, .reals = in.has(version::implicitSolventRemoved) ? 0 : 5});
    topology.cmapGrids = readCmapGrids(in, topology.moleculeTypes);
    return topology;
}

} // namespace halite::tpr
