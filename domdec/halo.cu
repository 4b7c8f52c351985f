#include "domdec/halo.hpp"

namespace halite {
namespace {

struct LinkChooser {
    BoxF box;
    Vec3 nmPerUnit; ///< of each fractional coordinate, across the faces; 0 where the box is not divided
    float width;
    std::span<const Link> links;
    std::span<const Vec3> positions;
    std::span<const AtomIdentity> identities;
    std::span<const std::uint8_t> isGiven;

    /// Lists each link that leads to a domain within `width` of the atom.
    template<class Use>
    HALITE_INLINE void operator()(int atom, const Use& use) const
    {
        if (!isGiven.empty() && isGiven[identities[atom].kind] == 0) return;
        const Vec3 s = box.fractional(positions[atom]);
        for (int link = 0; link < int(links.size()); link++) {
            const Vec3 below = scaled(links[link].low - s, nmPerUnit), above = scaled(s - links[link].high, nmPerUnit);
            const Vec3 gap{std::max({below.x, above.x, 0.0F}), std::max({below.y, above.y, 0.0F}),
                           std::max({below.z, above.z, 0.0F})};
            // Between faces that are not at right angles, only the widest gap is sure to be no more than the distance.
            if ((box.isRectangular() ? norm(gap) : std::max({gap.x, gap.y, gap.z})) < width)
                use(HaloEntry{atom, link}, link);
        }
    }
};

struct KeyByAtom {
    std::span<const HaloEntry> entries;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int k) const { keys[k] = entries[k].atom; }
};

struct PackIdentity {
    std::span<const HaloEntry> entries;
    std::span<const AtomIdentity> identities;

    HALITE_INLINE AtomIdentity operator()(int k) const { return identities[entries[k].atom]; }
};

struct PackPosition {
    BoxF box;
    std::span<const Link> links;
    std::span<const HaloEntry> entries;
    std::span<const Vec3> positions;

    HALITE_INLINE Vec3 operator()(int k) const
    {
        const HaloEntry entry = entries[k];
        return positions[entry.atom] + box.cartesian(links[entry.link].shift);
    }
};

constexpr TransportNames identityNames{.outgoing = "given identities",
                                       .incoming = "halo identities",
                                       .pack = "search: halo plan",
                                       .toHost = "search: halo plan",
                                       .sent = "halo_identities_on_host",
                                       .messages = "MPI: halo plan",
                                       .toDevice = "search: halo plan"};
constexpr TransportNames positionNames{.outgoing = "given positions",
                                       .incoming = "halo positions",
                                       .pack = "halo x pack",
                                       .toHost = "halo x D2H",
                                       .sent = "nonlocal_x_on_host",
                                       .messages = "MPI: halo x",
                                       .toDevice = "halo x H2D",
                                       .await = "await halo x"};
constexpr TransportNames forceNames{.outgoing = "packed halo forces",
                                    .incoming = "returned forces",
                                    .pack = "halo f pack",
                                    .toHost = "halo f D2H",
                                    .sent = "halo_f_sent",
                                    .messages = "MPI: halo f",
                                    .toDevice = "halo f H2D",
                                    .await = "await halo f"};
constexpr TransportNames guestNames{.outgoing = "values for guests",
                                    .incoming = "values of guests",
                                    .pack = "guests pack",
                                    .toHost = "guests D2H",
                                    .sent = "guests_on_host",
                                    .messages = "MPI: guests",
                                    .toDevice = "guests H2D"};

} // namespace

Halo::Halo(const Routes& routes, DomainGrid grid, Stream& stream, Shell shell, const std::vector<std::uint8_t>& isGiven)
    : ranks_(routes.ranks()), grid_(grid), stream_(&stream), shell_(shell),
      isGiven_(uploaded(stream, "given kinds", isGiven)), links_(stream.device(), "halo links"),
      entries_(stream, "halo entries", "search: halo plan"), entriesByAtom_(stream.device()),
      forces_(stream.device(), "halo forces"),
      identityTransport_(Routes(ranks_, stream.device()), Exchange::Tag::haloPlan, stream,
                         shell == Shell::half ? identityNames : guestNames),
      positionTransport_(routes, Exchange::Tag::haloPositions, stream,
                         shell == Shell::half ? positionNames : guestNames),
      forceTransport_(routes, Exchange::Tag::haloForces, stream, shell == Shell::half ? forceNames : guestNames)
{
}

void Halo::plan(const Buffer<Vec3>& homePositions, const Buffer<AtomIdentity>& homeIdentities, const Box& box,
                Reach reach)
{
    const std::vector<Link> links = linksOf(shell_, grid_, ranks_.rank(), box, reach);
    upload(*stream_, links_, links);
    const Vec3 nmPerUnit = scaled(faceDistances(box).as<float>(), (Int3{1, 1, 1} - grid_.periodic()).as<float>());
    entries_.fill(homePositions.count(), [&](Launch& launch) {
        return LinkChooser{box.as<float>(),
                           nmPerUnit,
                           float(reach.haloWidth()),
                           launch.read(links_),
                           launch.read(homePositions),
                           launch.read(homeIdentities),
                           launch.read(isGiven_)};
    });
    planMessages(links, entries_.sortByKey(links_.count()));

    entriesByAtom_.keys().resize(entries_.count());
    {
        Launch launch(*stream_, "search: halo plan");
        forEach(launch, {0, entries_.count()},
                KeyByAtom{launch.read(entries_.values()), launch.write(entriesByAtom_.keys())});
    }
    entriesByAtom_.sort(*stream_, homePositions.size());
    identityTransport_.start(
        [&](Launch& launch) { return PackIdentity{launch.read(entries_.values()), launch.read(homeIdentities)}; });
    startPositions(homePositions, box);
    identityTransport_.finish();
    finishPositions();
    forces_.resize(positions().size());
}

void Halo::planMessages(const std::vector<Link>& links, const std::vector<int>& linkStarts)
{
    std::vector<int> takers(links.size()), givers(links.size()), given(links.size()), taken(links.size());
    for (std::size_t link = 0; link < links.size(); link++) given[link] = linkStarts[link + 1] - linkStarts[link];
    std::ranges::transform(links, takers.begin(), &Link::giveTo);
    std::ranges::transform(links, givers.begin(), &Link::takeFrom);
    {
        const ScopedTimer timer(stream_->device().timings(), identityNames.messages);
        const std::vector<int> oneEach(links.size(), 1);
        Exchange counts(ranks_, Exchange::Tag::haloPlan);
        counts.start<int>(given, consecutiveMessages(takers, oneEach), taken, consecutiveMessages(givers, oneEach));
        counts.finish();
    }
    const std::vector<Message> out = consecutiveMessages(takers, given), in = consecutiveMessages(givers, taken);
    identityTransport_.plan(out, in);
    positionTransport_.plan(out, in);
    forceTransport_.plan(in, out);
}

void Halo::startPositions(const Buffer<Vec3>& homePositions, const Box& box)
{
    positionTransport_.start([&](Launch& launch) {
        return PackPosition{box.as<float>(), launch.read(links_), launch.read(entries_.values()),
                            launch.read(homePositions)};
    });
}

void Halo::startForces()
{
    forceTransport_.start([&](Launch& launch) { return AsItIs<Vec3>{launch.read(forces_)}; });
}

void Halo::addReturnedForces(Stream& stream, Buffer<Vec3>& homeForces) const
{
    if (entries_.count() == 0) return;
    Launch launch(stream, "add returned forces");
    addByKey(launch, entriesByAtom_, launch.read(forceTransport_.incoming()), launch.write(homeForces));
}

} // namespace halite
