#include "io/input/tpr.hpp"

#include "io/input/tpr/atom_groups.hpp"
#include "io/input/tpr/cursor.hpp"
#include "io/input/tpr/header.hpp"
#include "io/input/tpr/input_record.hpp"
#include "io/input/tpr/topology.hpp"

namespace halite {
namespace {

struct MovingBox {
    Box box, velocity;
};

MovingBox readBox(tpr::Cursor& in, const tpr::Header& header)
{
    in.enter("the box");
    const Box box{in.vector(), in.vector(), in.vector()};
    if (box.a.y != 0 || box.a.z != 0 || box.b.z != 0) in.damaged("the vectors do not form a lower triangle");
    if (box.a.x <= 0 || box.b.y <= 0 || box.c.z <= 0)
        in.refuse("the box ({:g} x {:g} x {:g} nm) has no volume; Halite needs a periodic box and pbc = xyz", box.a.x,
                  box.b.y, box.c.z);
    in.skip({.reals = 9}); // its shape, which a stretch along each axis keeps
    const Box velocity{in.vector(), in.vector(), in.vector()};
    in.skip({.reals = 1}, header.temperatureGroupCount); // no longer used
    return {reduced(box), reduced(box) * inverse(box) * velocity};
}

std::vector<Vec3> readVectors(tpr::Cursor& in, int count)
{
    std::vector<Vec3> vectors(in.checkedCount(count, {.reals = 3}));
    for (Vec3& vector : vectors) vector = in.vector().as<float>();
    return vectors;
}

void readState(tpr::Cursor& in, const tpr::Header& header, System& system)
{
    in.enter("the coordinates");
    system.positions = readVectors(in, header.atomCount);
    in.enter("the velocities");
    system.velocities = header.hasVelocities ? readVectors(in, header.atomCount) : std::vector<Vec3>(header.atomCount);
    if (header.hasForces) in.skip({.reals = 3}, header.atomCount);
}

} // namespace

System parseTpr(std::span<const std::byte> bytes, const std::string& origin)
{
    tpr::Cursor in(bytes, origin);
    const tpr::Header header = tpr::readHeader(in);

    System system;
    Model& model = system.model;
    model.origin = origin;
    tpr::Lacking lacking;
    const auto [box, boxVelocity] = readBox(in, header);
    system.box = box;
    const tpr::Symbols symbols(in);
    model.topology = tpr::readTopology(in, symbols, header.atomCount, lacking);
    const tpr::AtomGroups groups = tpr::readAtomGroups(in, symbols, header.atomCount, lacking);
    readState(in, header, system);
    model.settings = tpr::readInputRecord(in, model.topology, groups, lacking);
    in.expectEnd();

    model.settings.barostat.boxVelocity = boxVelocity;
    if (model.settings.comRemovalInterval > 0 && groups.comRemoval.isSplit())
        system.comGroup = groups.comRemoval.groupOfAtom;
    if (groups.temperature.isSplit()) system.temperatureGroup = groups.temperature.groupOfAtom;
    if (!model.settings.frozenAxes.empty()) system.freezeGroup = groups.freeze.groupOfAtom;
    if (!model.settings.energyGroups.empty()) system.energyGroup = groups.energy.groupOfAtom;
    if (groups.compressedOutput.isSplit()) {
        system.compressedAtoms = groups.compressedOutput.atomsOfFirst();
        // An empty list would stand for all atoms.
        if (system.compressedAtoms.empty()) model.settings.output.compressedPositions = 0;
    }
    model.unsupported = lacking.features();
    return system;
}

} // namespace halite
