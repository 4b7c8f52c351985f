#include "domdec/home_atoms.hpp"

#include "domdec/links.hpp"

#include <limits>
#include <numeric>

namespace halite {
namespace {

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
    DomainFinder domains;
    int rank;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int atom) const
    {
        const Vec3 s = locate(atom);
        const int owner = domains.rankAt(s - floorOf(s));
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

HomeAtoms::HomeAtoms(Routes routes, DomainGrid grid, Reach reach, Stream& stream,
                     const std::vector<GroupMember>& members, const std::vector<AtomRecord>& atoms, bool forgetsOrder)
    : routes_(std::move(routes)), grid_(std::move(grid)), reach_(reach), stream_(&stream),
      planes_(uploaded(stream, "domain planes", grid_.joinedPlanes())),
      members_(uploaded(stream, "group members", members)),
      positions_(uploaded(stream, "home positions", fieldOf(atoms, &AtomRecord::position))),
      velocities_(uploaded(stream, "velocities", fieldOf(atoms, &AtomRecord::velocity))),
      identities_(uploaded(stream, "home identities", fieldOf(atoms, &AtomRecord::identity))),
      groupStarts_(stream, "group starts", "search: arrange atoms"), ownerStarts_(stream.device(), "owner starts"),
      staying_(stream.device(), "staying atoms"), leaving_(stream.device(), "leaving atoms"),
      transport_(Routes(ranks(), stream.device()), Exchange::Tag::migration, stream, migrationNames),
      sorter_(stream.device()), forgetsOrder_(forgetsOrder)
{
    HALITE_ASSERT(grid_.count() == ranks().size());
    findGroups();
}

void HomeAtoms::moveDomains(DomainGrid grid)
{
    grid_ = std::move(grid);
    upload(*stream_, planes_, grid_.joinedPlanes());
}

void HomeAtoms::repartition(const Box& box)
{
    sortByOwner(box.as<float>());
    migrate(box);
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
        forEach(launch, {0, count()},
                KeyByOwner{locate, {grid_.cells, launch.read(planes_)}, ranks().rank(), launch.write(sorter_.keys())});
    }
    sorter_.sort(*stream_, ranks().size() + 1);
    sorter_.findStarts(*stream_, ranks().size() + 1, ownerStarts_);
}

void HomeAtoms::migrate(const Box& box)
{
    const std::vector<int> starts = download(*stream_, ownerStarts_);
    haveJoined_ = false;
    staying_.resize(starts[1]);
    leaving_.resize(count() - starts[1]);
    {
        Launch launch(*stream_, "search: migrate");
        const GroupLocator locate{box.as<float>(), launch.read(members_), launch.read(positions_),
                                  launch.read(identities_)};
        forEach(launch, {0, count()},
                PackRecords{locate, launch.read(velocities_), launch.read(sorter_.order()), launch.write(staying_),
                            launch.write(leaving_)});
    }
    if (ranks().size() == 1) return;

    std::vector<int> counts(ranks().size());
    for (int rank = 0; rank < ranks().size(); rank++) counts[rank] = starts[rank + 2] - starts[rank + 1];
    planMigration(counts, box);
    transport_.start([&](Launch& launch) { return AsItIs<AtomRecord>{launch.read(leaving_)}; });
    transport_.finish();
}

void HomeAtoms::planMigration(const std::vector<int>& countByRank, const Box& box)
{
    const ScopedTimer timer(stream_->device().timings(), migrationNames.messages);
    std::vector<int> peers = neighboursOf(grid_, ranks().rank(), box, reach_), counts(peers.size());
    std::ranges::transform(peers, counts.begin(), [&](int rank) { return countByRank[rank]; });
    // Only a box that has been sheared back, or an atom that has outrun the pair list, takes it past the neighbours.
    if (ranks().sum(std::int64_t(leaving_.count() - std::reduce(counts.begin(), counts.end()))) > 0) {
        peers.resize(ranks().size()), std::iota(peers.begin(), peers.end(), 0);
        counts = countByRank;
    }
    transport_.plan(consecutiveMessages(peers, counts),
                    consecutiveMessages(peers, swapCounts(ranks(), Exchange::Tag::migration, peers, counts, peers)));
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
    const Int3 cell = grid_.cellOf(ranks().rank());
    const Vec3d extent = grid_.corner(cell + Int3{1, 1, 1}) - grid_.corner(cell), widths = faceDistances(box);
    Int3 bins{};
    for (int d = 0; d < 3; d++) bins[d] = std::clamp(int(widths[d] * extent[d] / binWidth), 1, mostBins);

    const int atoms = staying_.count() + (haveJoined_ ? 0 : transport_.incoming().count());
    sorter_.keys().resize(atoms);
    {
        Launch launch(*stream_, "search: arrange atoms");
        forEach(launch, {0, atoms},
                KeyByShapeAndPlace{.records = records(launch),
                                   .members = launch.read(members_),
                                   .box = box.as<float>(),
                                   .corner = grid_.corner(cell).as<float>(),
                                   .domainsPerBox = Vec3d{1 / extent.x, 1 / extent.y, 1 / extent.z}.as<float>(),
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
    struct Numbered {
        int id;
        Vec3 value;
    };
    std::vector<Numbered> own(count());
    std::ranges::transform(download(*stream_, identities_), download(*stream_, values), own.begin(),
                           [](AtomIdentity atom, Vec3 value) { return Numbered{atom.id, value}; });
    const std::int64_t atoms = ranks().sum(std::int64_t(count()));
    std::vector<Vec3> ordered(ranks().isRoot() ? atoms : 0);
    ranks().collect(std::move(own), [&](const std::vector<Numbered>& piece) {
        for (const auto& [id, value] : piece) ordered[id] = value;
    });
    return ordered;
}

} // namespace halite
