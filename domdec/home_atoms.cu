#include "domdec/home_atoms.hpp"

#include <limits>

namespace halite {
namespace {

HALITE_INLINE Vec3 floorOf(const Vec3& v)
{
    return {std::floor(v.x), std::floor(v.y), std::floor(v.z)};
}

/// The cell, out of `cells`, that a coordinate from 0 to 1 falls in. Rounding may leave it a little outside.
HALITE_INLINE Int3 cellAt(const Vec3& s, const Int3& cells)
{
    const auto along = [](float t, int count) { return std::clamp(int(t * float(count)), 0, count - 1); };
    return {along(s.x, cells.x), along(s.y, cells.y), along(s.z, cells.z)};
}

struct GroupLocator {
    BoxF box;
    std::span<const GroupMember> members;
    std::span<const Vec3> positions;
    std::span<const AtomIdentity> identities;

    /// The fractional coordinates of the first atom in this one's group.
    HALITE_INLINE Vec3 operator()(int atom) const
    {
        return box.fractional(positions[atom - members[identities[atom].kind].place]);
    }
};

/// The key is 0 for an atom that stays, and else one more than its new rank.
struct KeyByOwner {
    GroupLocator locate;
    DomainGrid grid;
    int rank;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int atom) const
    {
        const Vec3 s = locate(atom);
        const int owner = grid.rankOf(cellAt(s - floorOf(s), grid.cells));
        keys[atom] = owner == rank ? 0 : owner + 1;
    }
};

struct PackRecords {
    GroupLocator locate;
    std::span<const Vec3> velocities;
    std::span<const int> order;
    std::span<AtomRecord> staying, leaving;

    HALITE_INLINE void operator()(std::size_t place) const
    {
        const int atom = order[place];
        const Vec3 inBox = locate.positions[atom] - locate.box.cartesian(floorOf(locate(atom)));
        AtomRecord& record = place < staying.size() ? staying[place] : leaving[place - staying.size()];
        record = {inBox, velocities[atom], locate.identities[atom]};
    }
};

using JoinedRecords = Joined<const AtomRecord>;

struct KeyByFirstId {
    JoinedRecords records;
    std::span<const GroupMember> members;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int atom) const
    {
        keys[atom] = records[atom - members[records[atom].identity.kind].place].identity.id;
    }
};

struct JoinRecords {
    JoinedRecords records;
    std::span<const int> order;
    std::span<AtomRecord> joined;

    HALITE_INLINE void operator()(int atom) const { joined[atom] = records[order[atom]]; }
};

/// A group's atoms share a key, so the stable sort keeps them together and in order.
struct KeyByShapeAndPlace {
    JoinedRecords records;
    std::span<const GroupMember> members;
    BoxF box;
    Vec3 corner, domainsPerBox;
    Int3 bins;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int atom) const
    {
        const GroupMember member = members[records[atom].identity.kind];
        const Vec3 s = box.fractional(records[atom - member.place].position);
        const Int3 bin = cellAt(scaled(s - corner, domainsPerBox), bins);
        keys[atom] = ((member.shape * bins.x + bin.x) * bins.y + bin.y) * bins.z + bin.z;
    }
};

struct UnpackRecords {
    JoinedRecords records;
    std::span<const int> order;
    std::span<Vec3> positions, velocities;
    std::span<AtomIdentity> identities;

    HALITE_INLINE void operator()(int atom) const
    {
        const AtomRecord record = records[order[atom]];
        positions[atom] = record.position, velocities[atom] = record.velocity, identities[atom] = record.identity;
    }
};

struct FindGroupStart {
    std::span<const GroupMember> members;
    std::span<const AtomIdentity> identities;

    template<class Use>
    HALITE_INLINE void operator()(int atom, const Use& use) const
    {
        if (members[identities[atom].kind].place == 0) use(atom);
    }
};

template<class Field>
auto fieldOf(const std::vector<AtomRecord>& atoms, Field AtomRecord::* field)
{
    std::vector<Field> values(atoms.size());
    std::ranges::transform(atoms, values.begin(), field);
    return values;
}

constexpr TransportNames migrationNames{.outgoing = "packed leaving atoms",
                                        .incoming = "arrived atoms",
                                        .pack = "search: migrate",
                                        .toHost = "search: migrate",
                                        .sent = "leaving_atoms_on_host",
                                        .messages = "MPI: migration",
                                        .toDevice = "search: migrate"};

} // namespace

HomeAtoms::HomeAtoms(const Communicator& ranks, DomainGrid grid, Stream& stream,
                     const std::vector<GroupMember>& members, const std::vector<AtomRecord>& atoms, bool forgetsOrder)
    : ranks_(ranks), grid_(grid), stream_(&stream), members_(uploaded(stream, "group members", members)),
      positions_(uploaded(stream, "home positions", fieldOf(atoms, &AtomRecord::position))),
      velocities_(uploaded(stream, "velocities", fieldOf(atoms, &AtomRecord::velocity))),
      identities_(uploaded(stream, "home identities", fieldOf(atoms, &AtomRecord::identity))),
      groupStarts_(stream, "group starts", "search: arrange atoms"), ownerStarts_(stream.device(), "owner starts"),
      staying_(stream.device(), "staying atoms"), leaving_(stream.device(), "leaving atoms"),
      transport_(Routes(ranks, stream.device()), Exchange::Tag::migration, stream, migrationNames),
      sorter_(stream.device()), forgetsOrder_(forgetsOrder)
{
    HALITE_ASSERT(grid.count() == ranks.size());
    findGroups();
}

void HomeAtoms::repartition(const Box& box)
{
    sortByOwner(box.as<float>());
    migrate(box.as<float>());
    if (forgetsOrder_) orderById();
    arrange(box);
    findGroups();
}

void HomeAtoms::sortByOwner(const BoxF& box)
{
    sorter_.keys().resize(count());
    {
        Launch launch(*stream_, "search: migrate");
        const GroupLocator locate{box, launch.read(members_), launch.read(positions_), launch.read(identities_)};
        forEach(launch, {0, count()}, KeyByOwner{locate, grid_, ranks_.rank(), launch.write(sorter_.keys())});
    }
    sorter_.sort(*stream_, ranks_.size() + 1);
    sorter_.findStarts(*stream_, ranks_.size() + 1, ownerStarts_);
}

void HomeAtoms::migrate(const BoxF& box)
{
    const std::vector<int> starts = download(*stream_, ownerStarts_);
    haveJoined_ = false;
    staying_.resize(starts[1]);
    leaving_.resize(count() - starts[1]);
    {
        Launch launch(*stream_, "search: migrate");
        const GroupLocator locate{box, launch.read(members_), launch.read(positions_), launch.read(identities_)};
        forEach(launch, {0, count()},
                PackRecords{locate, launch.read(velocities_), launch.read(sorter_.order()), launch.write(staying_),
                            launch.write(leaving_)});
    }
    if (ranks_.size() == 1) return;

    std::vector<int> peers(ranks_.size()), counts(ranks_.size());
    for (int rank = 0; rank < ranks_.size(); rank++)
        peers[rank] = rank, counts[rank] = starts[rank + 2] - starts[rank + 1];
    transport_.plan(consecutiveMessages(peers, counts), consecutiveMessages(peers, ranks_.allToAll(counts)));
    transport_.start([&](Launch& launch) { return AsItIs<AtomRecord>{launch.read(leaving_)}; });
    transport_.finish();
}

JoinedRecords HomeAtoms::records(Launch& launch) const
{
    return {launch.read(staying_), haveJoined_ ? std::span<const AtomRecord>() : launch.read(transport_.incoming())};
}

void HomeAtoms::orderById()
{
    const Range atoms{0, staying_.count() + transport_.incoming().count()};
    sorter_.keys().resize(atoms.size());
    {
        Launch launch(*stream_, "search: arrange atoms");
        forEach(launch, atoms, KeyByFirstId{records(launch), launch.read(members_), launch.write(sorter_.keys())});
    }
    sorter_.sort(*stream_, std::numeric_limits<int>::max());
    leaving_.resize(atoms.size()); // it is free until the next migration
    {
        Launch launch(*stream_, "search: arrange atoms");
        forEach(launch, atoms, JoinRecords{records(launch), launch.read(sorter_.order()), launch.write(leaving_)});
    }
    std::swap(staying_, leaving_);
    haveJoined_ = true;
}

void HomeAtoms::arrange(const Box& box)
{
    // The order serves the caches alone, so the bins need only be about as wide as an atom's reach.
    constexpr double binWidth = 0.8;
    constexpr int mostBins = 256;
    const Vec3d widths = faceDistances(box);
    Int3 bins{};
    for (int d = 0; d < 3; d++) bins[d] = std::clamp(int(widths[d] / grid_.cells[d] / binWidth), 1, mostBins);

    const int atoms = staying_.count() + (haveJoined_ ? 0 : transport_.incoming().count());
    sorter_.keys().resize(atoms);
    {
        Launch launch(*stream_, "search: arrange atoms");
        forEach(launch, {0, atoms},
                KeyByShapeAndPlace{.records = records(launch),
                                   .members = launch.read(members_),
                                   .box = box.as<float>(),
                                   .corner = grid_.corner(grid_.cellOf(ranks_.rank())).as<float>(),
                                   .domainsPerBox = grid_.cells.as<float>(),
                                   .bins = bins,
                                   .keys = launch.write(sorter_.keys())});
    }
    sorter_.sort(*stream_, std::uint64_t(groupShapeCount) * bins.x * bins.y * bins.z);

    positions_.resize(atoms), velocities_.resize(atoms), identities_.resize(atoms);
    Launch launch(*stream_, "search: arrange atoms");
    forEach(launch, {0, atoms},
            UnpackRecords{records(launch), launch.read(sorter_.order()), launch.write(positions_),
                          launch.write(velocities_), launch.write(identities_)});
}

void HomeAtoms::findGroups()
{
    groupStarts_.fill(count(),
                      [&](Launch& launch) { return FindGroupStart{launch.read(members_), launch.read(identities_)}; });
}

std::vector<Vec3> HomeAtoms::gather(const Buffer<Vec3>& values) const
{
    const std::vector<AtomIdentity> identities = ranks_.gather<AtomIdentity>(download(*stream_, identities_));
    const std::vector<Vec3> unordered = ranks_.gather<Vec3>(download(*stream_, values));
    std::vector<Vec3> ordered(unordered.size());
    for (std::size_t k = 0; k < unordered.size(); k++) ordered[identities[k].id] = unordered[k];
    return ordered;
}

} // namespace halite
