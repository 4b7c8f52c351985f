#include "nbnxm/grid.hpp"

#include "core/device/for_each.hpp"

#include <limits>
#include <stdexcept>

namespace halite {
namespace {

/// The first cluster holds no atoms: slot 0 is the dummy atom of the entry `nobody`, and the rest is padding.
constexpr int firstSlot = clusterSize;
static_assert(clusterSize % FixedForces::slots == 0);

/// Columns are as wide as a cube that holds one cluster, so that clusters come out compact.
GridGeometry layOut(const AtomSet& atoms, double density, int firstColumn)
{
    const Vec3 extent = atoms.bounds.high - atoms.bounds.low;
    const double mostColumns = 1024.0 + atoms.count(); // bounds the tables for a droplet in a vast box
    const double side = std::max(std::cbrt(clusterSize / density), std::sqrt(extent.x * extent.y / mostColumns));
    GridGeometry geometry{.bounds = atoms.bounds, .cells = {1, 1, 1}, .firstColumn = firstColumn};
    for (int d = 0; d < 2 && atoms.count() > 0; d++)
        geometry.cells[d] = std::max(1, int(std::lround(extent[d] / side)));
    return geometry;
}

void setHeightSteps(GridGeometry& geometry, int steps)
{
    geometry.cells.z = steps;
    geometry.keysPerColumn = steps;
    for (int d = 0; d < 3; d++) {
        geometry.side[d] = (geometry.bounds.high[d] - geometry.bounds.low[d]) / float(geometry.cells[d]);
        geometry.invSide[d] = 1 / geometry.side[d];
    }
}

struct KeyByColumnAndHeight {
    GridGeometry geometry;
    std::span<const Vec3> positions;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int atom) const
    {
        const Vec3 x = positions[atom];
        keys[atom] = geometry.key(geometry.column(geometry.cellAt(0, x.x), geometry.cellAt(1, x.y)), x.z);
    }
};

struct CountColumn {
    std::span<const std::uint32_t> sortedKeys;
    std::uint32_t keysPerColumn;
    std::span<int> sortedStarts, paddedCounts;

    HALITE_INLINE void operator()(int column) const
    {
        const Range all{0, int(sortedKeys.size())};
        const int begin = lowerBound(sortedKeys, all, column * keysPerColumn);
        const int end = lowerBound(sortedKeys, all, (column + 1) * keysPerColumn);
        sortedStarts[column] = begin;
        paddedCounts[column] = divideUp(end - begin, clusterSize) * clusterSize;
    }
};

struct OffsetColumn {
    std::span<const int> starts;
    std::span<int> columnStarts;

    HALITE_INLINE void operator()(int column) const { columnStarts[column] = firstSlot + starts[column]; }
};

struct SlotTables {
    std::span<Float4> xq;
    std::span<float> charges;
    std::span<LjAtom<float>> lj;
    std::span<AtomIdentity> identities;
    std::span<std::uint32_t> keys;
    std::span<SearchTag> tags;
    std::span<int> atomOfSlot;

    HALITE_INLINE void set(int slot, int atom, const Vec3& x, AtomIdentity identity, const PairAtom& parameters,
                           std::uint32_t key) const
    {
        xq[slot] = makeFloat4(x, parameters.charge);
        charges[slot] = parameters.charge;
        lj[slot] = parameters.lj;
        identities[slot] = identity;
        keys[slot] = key;
        tags[slot] = SearchTag(identity.id) << 1 | parameters.hasLj;
        atomOfSlot[slot] = atom;
    }
};

struct PadSlot {
    SlotTables slots;
    std::span<Float4> forces;

    HALITE_INLINE void operator()(int slot) const
    {
        const float far = slot == slotOf(nobody) ? farAway : -farAway;
        slots.set(slot, -1, Vec3{far, far, far}, AtomIdentity{-1, 0, 0}, PairAtom{}, ~0U);
        for (std::size_t copy = slot; copy < forces.size(); copy += slots.xq.size()) forces[copy] = Float4{};
    }
};

struct PlaceAtom {
    SlotTables slots;
    std::span<const std::uint32_t> sortedKeys;
    std::span<const int> order, sortedStarts, columnStarts;
    std::uint32_t keysPerColumn;
    int firstAtom;
    std::span<const Vec3> positions;
    std::span<const AtomIdentity> identities;
    std::span<const PairAtom> parameters;
    std::span<int> slotOfAtom;

    HALITE_INLINE void operator()(int place) const
    {
        const std::uint32_t column = sortedKeys[place] / keysPerColumn;
        const int slot = columnStarts[column] + place - sortedStarts[column], atom = order[place] - firstAtom;
        slots.set(slot, atom, positions[atom], identities[atom], parameters[identities[atom].moltypeAtom],
                  sortedKeys[place]);
        slotOfAtom[order[place]] = slot;
    }
};

struct PositionIn {
    using WithPrologue = void;

    std::span<const int> atomOfSlot;
    std::span<const Vec3> positions;
    std::span<const float> charges;
    std::span<Float4> xq, forces;
    std::span<FixedForces> fixedForces;

    HALITE_INLINE void operator()(int slot) const
    {
        const int atom = atomOfSlot[slot];
        const float charge = charges[slot];
        awaitEarlierKernels();
        if (atom >= 0) xq[slot] = makeFloat4(positions[atom], charge);
        forces[slot] = Float4{};
        for (int d = 0; d < 3 && !fixedForces.empty(); d++) FixedForces::at(fixedForces, slot, d) = 0;
    }
};

/// Moves the other threads' forces on a cluster to the first thread's.
struct JoinThreads {
    std::size_t slotCount;
    std::span<Float4> forces;

    HALITE_INLINE void operator()(std::size_t cluster) const
    {
        Float4* const first = &forces[cluster * clusterSize];
        for (std::size_t copy = slotCount; copy < forces.size(); copy += slotCount)
            for (int k = 0; k < clusterSize; k++) {
                const Float4 a = first[k], b = first[copy + k];
                first[k] = {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
                first[copy + k] = Float4{};
            }
    }
};

struct ForceOut {
    using WithPrologue = void;

    std::span<const int> slotOfAtom;
    std::span<const Float4> slotForces;
    std::span<const FixedForces> fixedForces;
    std::span<const Vec3> extra;
    std::span<Vec3> forces;

    HALITE_INLINE void operator()(int atom) const
    {
        const int slot = slotOfAtom[atom];
        awaitEarlierKernels();
        const Float4 ofSlot = slotForces[slot];
        Vec3 force = ofSlot.xyz();
        if (!fixedForces.empty()) force += FixedForces::valueOf(fixedForces, slot);
        forces[atom] = extra.empty() ? force : force + extra[atom];
    }
};

} // namespace

Grid::Grid(Device& device, double density, bool reproducible)
    : density_(density), hasFixedForces_(reproducible && !device.isCpu()),
      forceCopies_(device.isCpu() ? omp_get_max_threads() : 1), atoms_(device), lj_(device, "slot LJ"),
      charges_(device, "slot charges"), keys_(device, "slot keys"), tags_(device, "slot tags"),
      atomOfSlot_(device, "atom indices"), slotOfAtom_(device, "slot indices"), sortedStarts_(device, "column counts"),
      columnStarts_(device, "column offsets"), sorter_(device), scanner_(device)
{
}

void Grid::build(Stream& stream, const DomainAtoms& domain, const PairPotential& potential)
{
    periodic_ = domain.periodic;
    firstAtom_ = {0, domain.sets.local.count()};
    columnCount_ = 0;
    for (const Locality locality : localities) {
        geometry_[locality] = layOut(domain.sets[locality], density_, columnCount_);
        columnCount_ += geometry_[locality].cells.x * geometry_[locality].cells.y;
    }
    constexpr double finestStep = 0.01; // nm
    const double height = domain.sets.nonLocal.bounds.high.z - domain.sets.nonLocal.bounds.low.z;
    const int mostSteps = std::numeric_limits<int>::max() / columnCount_; // for a key to fit
    const int steps = int(std::min<double>(1 + height / finestStep, mostSteps));
    for (const Locality locality : localities) setHeightSteps(geometry_[locality], steps);

    sortAtoms(stream, domain);
    layOutColumns(stream);
    fillSlots(stream, domain, potential);
}

void Grid::sortAtoms(Stream& stream, const DomainAtoms& domain)
{
    sorter_.keys().resize(domain.sets.local.count() + domain.sets.nonLocal.count());
    {
        Launch launch(stream, "search: grid");
        for (const Locality locality : localities)
            forEach(launch, {0, domain.sets[locality].count()},
                    KeyByColumnAndHeight{geometry_[locality], launch.read(domain.sets[locality].positions),
                                         launch.write(sorter_.keys()).subspan(firstAtom_[locality])});
    }
    sorter_.sort(stream, std::uint64_t(columnCount_) * geometry_.local.keysPerColumn);
}

void Grid::layOutColumns(Stream& stream)
{
    sortedStarts_.resize(columnCount_);
    columnStarts_.resize(columnCount_ + 1);
    {
        Launch launch(stream, "search: grid");
        forEach(launch, {0, columnCount_},
                CountColumn{launch.read(sorter_.sortedKeys()), geometry_.local.keysPerColumn,
                            launch.write(sortedStarts_), launch.write(scanner_.counts(columnCount_))});
    }
    scanner_.scan(stream);
    const auto [homeEnd, end] = slotEnds(stream);
    if (end > mostSlots) throw std::runtime_error("a rank can hold 134 million atoms with its halo; use more ranks");
    atoms_.slots = {{firstSlot, int(homeEnd)}, {int(homeEnd), int(end)}};

    Launch launch(stream, "search: grid");
    forEach(launch, {0, columnCount_ + 1}, OffsetColumn{launch.read(scanner_.starts()), launch.write(columnStarts_)});
}

std::array<std::int64_t, 2> Grid::slotEnds(Stream& stream) const
{
    if (hasWholeSystemOnGpu()) {
        // The most that padding can add is known without a wait, and is the same at every search.
        const std::int64_t atoms = sorter_.order().count(), columns = std::min<std::int64_t>(columnCount_, atoms);
        const std::int64_t end = firstSlot + (atoms + (clusterSize - 1) * columns) / clusterSize * clusterSize;
        return {end, end};
    }
    const std::vector<int> ofHalo =
        download(stream, scanner_.starts(), {geometry_.nonLocal.firstColumn, columnCount_ + 1});
    return {firstSlot + ofHalo.front(), firstSlot + ofHalo.back()};
}

void Grid::fillSlots(Stream& stream, const DomainAtoms& domain, const PairPotential& potential)
{
    const int slotCount = atoms_.slots.nonLocal.end;
    const auto resizeAll = [&](auto&... buffers) { (buffers.resize(slotCount), ...); };
    atoms_.forces.resize(std::size_t(slotCount) * forceCopies_);
    resizeAll(atoms_.xq, atoms_.identities, charges_, lj_, keys_, tags_, atomOfSlot_);
    if (hasFixedForces_) atoms_.fixedForces.resize(slotCount / FixedForces::slots);
    slotOfAtom_.resize(sorter_.order().size());

    Launch launch(stream, "search: grid");
    const SlotTables slots{launch.write(atoms_.xq),         launch.write(charges_), launch.write(lj_),
                           launch.write(atoms_.identities), launch.write(keys_),    launch.write(tags_),
                           launch.write(atomOfSlot_)};
    forEach(launch, {0, slotCount}, PadSlot{slots, launch.write(atoms_.forces)});
    for (const Locality locality : localities) {
        const AtomSet& set = domain.sets[locality];
        forEach(launch, {firstAtom_[locality], firstAtom_[locality] + set.count()},
                PlaceAtom{.slots = slots,
                          .sortedKeys = launch.read(sorter_.sortedKeys()),
                          .order = launch.read(sorter_.order()),
                          .sortedStarts = launch.read(sortedStarts_),
                          .columnStarts = launch.read(columnStarts_),
                          .keysPerColumn = geometry_.local.keysPerColumn,
                          .firstAtom = firstAtom_[locality],
                          .positions = launch.read(set.positions),
                          .identities = launch.read(set.identities),
                          .parameters = launch.read(potential.atomsByMoltypeAtom()),
                          .slotOfAtom = launch.write(slotOfAtom_)});
    }
}

GridView Grid::view(Launch& launch, Locality locality) const
{
    return {geometry_[locality], launch.read(columnStarts_), launch.read(keys_), launch.read(tags_)};
}

void Grid::positionsIn(Stream& stream, Locality locality, const Buffer<Vec3>& positions)
{
    const Range slots = atoms_.slots[locality];
    if (slots.empty()) return;
    Launch launch(stream, locality == Locality::local ? "local x+q in" : "halo x+q in");
    forEach(launch, slots,
            PositionIn{launch.read(atomOfSlot_), launch.read(positions), launch.read(charges_),
                       launch.write(atoms_.xq, slots), launch.write(atoms_.forces, slots),
                       launch.write(atoms_.fixedForces, atoms_.fixedPart(slots))});
}

void Grid::forcesOut(Stream& stream, Locality locality, const Buffer<Vec3>* extra, Buffer<Vec3>& forces)
{
    if (forces.size() == 0) return;
    Launch launch(stream, locality == Locality::local ? "reduce forces" : "halo f out");
    const Range slots = atoms_.slots[locality];
    if (forceCopies_ > 1)
        forEach(launch, {slots.begin / clusterSize, slots.end / clusterSize},
                JoinThreads{atoms_.xq.size(), launch.write(atoms_.forces)});
    forEach(launch, {0, forces.count()},
            ForceOut{launch.read(slotOfAtom_).subspan(firstAtom_[locality]), launch.read(atoms_.forces, slots),
                     launch.read(atoms_.fixedForces, atoms_.fixedPart(slots)),
                     extra ? launch.read(*extra) : std::span<const Vec3>(), launch.write(forces)});
}

} // namespace halite
