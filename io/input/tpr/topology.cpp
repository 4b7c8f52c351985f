#include "io/input/tpr/topology.hpp"

#include "io/input/tpr/force_field.hpp"
#include "io/input/tpr/molecule_type.hpp"
#include "io/input/tpr/versions.hpp"

namespace halite::tpr {
namespace {

std::vector<MoleculeBlock> readBlocks(Cursor& in, const std::vector<MoleculeType>& types, int atomCount)
{
    in.enter("the list of molecules");
    std::vector<MoleculeBlock> blocks;
    std::int64_t atomsLeft = atomCount;
    for (int left = in.count({.integers = 5}); left > 0; --left) {
        const MoleculeBlock block{.type = in.index(types.size(), "molecule type"), .count = in.integer()};
        in.skip({.integers = 1});  // the atoms of one molecule
        in.skipList({.reals = 3}); // the positions that they are restrained to, in state A
        in.skipList({.reals = 3}); // and B
        atomsLeft -= block.count * std::ssize(types[block.type].atoms);
        if (block.count < 0 || atomsLeft < 0) in.damaged("{} molecules do not fit in {} atoms", block.count, atomCount);
        if (block.count > 0) blocks.push_back(block);
    }
    if (in.integer() != atomCount || atomsLeft != 0) in.damaged("the molecules do not add up to {} atoms", atomCount);
    return blocks;
}

void skipIntermolecularInteractions(Cursor& in, const ForceField& field, Lacking& lacking)
{
    if (!in.flag()) return;
    for (const Function& function : field.functions) {
        const int length = in.integer();
        in.skip({.integers = 1}, length);
        if (length > 0 && function.role != Role::connection) lacking.inForces("[ intermolecular_interactions ]");
    }
}

void skipCorrectionMaps(Cursor& in)
{
    const int count = in.count({.reals = 4});
    const int side = in.integer();
    for (int map = 0; map < count; ++map) in.skip({.reals = 4}, std::int64_t(side) * side);
}

} // namespace

Topology readTopology(Cursor& in, const Symbols& symbols, int atomCount, Lacking& lacking)
{
    Topology topology;
    topology.title = symbols.read(in);
    const ForceField field = readForceField(in, lacking);
    topology.ljTypeCount = field.ljTypeCount;
    topology.lennardJones = field.lennardJones;
    topology.coulomb14Scale = field.coulomb14Scale;

    in.enter("the molecule types");
    std::vector<Lacking> lackingByType(in.count({.integers = int(field.functions.size())}));
    for (Lacking& ofType : lackingByType)
        topology.moleculeTypes.push_back(readMoleculeType(in, symbols, field, ofType));
    topology.blocks = readBlocks(in, topology.moleculeTypes, atomCount);
    // A type without molecules may ask for anything.
    for (const MoleculeBlock& block : topology.blocks) lacking.addAll(lackingByType[block.type]);

    in.enter("the topology");
    skipIntermolecularInteractions(in, field, lacking);
    if (!in.has(version::atomicNumbersRemoved)) in.skipList({.integers = 1});
    skipCorrectionMaps(in);
    return topology;
}

} // namespace halite::tpr
