#include "domdec/halo.hpp"

#include "core/for_each.hpp"

namespace halite {
namespace {

struct LinkChooser {
    BoxF box;
    Vec3 nmPerUnit; ///< of each fractional coordinate, across the faces; 0 where the box is not divided
    float width;
    std::span<const Link> links;
    std::span<const Vec3> positions;

    /// Calls use(link) for each link that leads to a domain within `width` of the atom.
    template<class Use>
    HALITE_INLINE void operator()(int atom, const Use& use) const
    {
        const Vec3 s = box.fractional(positions[atom]);
        for (int link = 0; link < int(links.size()); link++) {
            const Vec3 below = scaled(links[link].low - s, nmPerUnit), above = scaled(s - links[link].high, nmPerUnit);
            const Vec3 gap{std::max({below.x, above.x, 0.0F}), std::max({below.y, above.y, 0.0F}),
                           std::max({below.z, above.z, 0.0F})};
            // Between faces that are not at right angles, only the widest gap is sure to be no more than the distance.
            if ((box.isRectangular() ? norm(gap) : std::max({gap.x, gap.y, gap.z})) < width) use(link);
        }
    }
};

/// Runs twice, to count each atom's entries and then to write them. One kernel does both, so that they round alike.
struct ListEntries {
    LinkChooser forEachLink;
    std::span<int> counts; ///< empty in the second pass
    std::span<const int> starts;
    std::span<int> atoms;
    std::span<std::uint32_t> links;

    HALITE_INLINE void operator()(int atom) const
    {
        int found = 0;
        forEachLink(atom, [&](int link) {
            if (counts.empty()) atoms[starts[atom] + found] = atom, links[starts[atom] + found] = link;
            found++;
        });
        if (!counts.empty()) counts[atom] = found;
    }
};

struct OrderEntries {
    std::span<const int> order, atoms;
    std::span<const std::uint32_t> links;
    std::span<const AtomIdentity> homeIdentities;
    std::span<HaloEntry> entries;
    std::span<AtomIdentity> packedIdentities;

    HALITE_INLINE void operator()(int k) const
    {
        entries[k] = {atoms[order[k]], int(links[k])};
        packedIdentities[k] = homeIdentities[atoms[order[k]]];
    }
};

struct PackPositions {
    BoxF box;
    std::span<const Link> links;
    std::span<const HaloEntry> entries;
    std::span<const Vec3> positions;
    std::span<Vec3> packed;

    HALITE_INLINE void operator()(int k) const
    {
        const HaloEntry entry = entries[k];
        packed[k] = positions[entry.atom] + box.cartesian(links[entry.link].shift);
    }
};

struct AddReturnedForces {
    std::span<const HaloEntry> entries;
    std::span<const Vec3> returned;
    std::span<Vec3> forces;

    HALITE_INLINE void operator()(int k) const { atomic::add(forces[entries[k].atom], returned[k]); }
};

constexpr TransportNames identityNames{.outgoing = "given identities on the host",
                                       .incoming = "halo identities on the host",
                                       .toHost = "search: halo plan",
                                       .copiedToHost = "halo_identities_on_host",
                                       .messages = "MPI: halo plan",
                                       .toDevice = "search: halo plan"};
constexpr TransportNames positionNames{.outgoing = "given positions on the host",
                                       .incoming = "halo positions on the host",
                                       .toHost = "halo x D2H",
                                       .copiedToHost = "nonlocal_x_on_host",
                                       .messages = "MPI: halo x",
                                       .toDevice = "halo x H2D"};
constexpr TransportNames forceNames{.outgoing = "halo forces on the host",
                                    .incoming = "returned forces on the host",
                                    .toHost = "halo f D2H",
                                    .copiedToHost = "halo_f_sent",
                                    .messages = "MPI: halo f",
                                    .toDevice = "halo f H2D"};

} // namespace

Halo::Halo(const Communicator& ranks, DomainGrid grid, Stream& stream)
    : ranks_(ranks), grid_(grid), stream_(&stream), links_(stream.device(), "halo links"),
      entries_(stream.device(), "halo entries"), atomsByPlace_(stream.device(), "unordered halo entries"),
      linkStarts_(stream.device(), "link starts"), packedPositions_(stream.device(), "given positions"),
      positions_(stream.device(), "halo positions"), forces_(stream.device(), "halo forces"),
      returnedForces_(stream.device(), "returned forces"), packedIdentities_(stream.device(), "given identities"),
      identities_(stream.device(), "halo identities"),
      identityTransport_(ranks, Exchange::Tag::haloPlan, stream, identityNames),
      positionTransport_(ranks, Exchange::Tag::haloPositions, stream, positionNames),
      forceTransport_(ranks, Exchange::Tag::haloForces, stream, forceNames), sorter_(stream.device()),
      scanner_(stream.device())
{
}

void Halo::plan(const Buffer<Vec3>& homePositions, const Buffer<AtomIdentity>& homeIdentities, const Box& box,
                Reach reach)
{
    const std::vector<Link> links = halfShellLinks(grid_, ranks_.rank(), box, reach);
    upload(*stream_, links_, links);
    planMessages(links, chooseEntries(homePositions, box, reach.haloWidth()));

    const int count = atomsByPlace_.count();
    entries_.resize(count), packedIdentities_.resize(count), packedPositions_.resize(count);
    {
        Launch launch(*stream_, "search: halo plan");
        forEach(launch, {0, count},
                OrderEntries{launch.read(sorter_.order()), launch.read(atomsByPlace_),
                             launch.read(sorter_.sortedKeys()), launch.read(homeIdentities), launch.write(entries_),
                             launch.write(packedIdentities_)});
    }
    identityTransport_.start(packedIdentities_);
    startPositions(homePositions, box);
    identityTransport_.finish(identities_);
    finishPositions();
    forces_.resize(positions_.size());
    returnedForces_.resize(count);
}

std::vector<int> Halo::chooseEntries(const Buffer<Vec3>& homePositions, const Box& box, double width)
{
    const Range atoms{0, homePositions.count()};
    const Vec3 nmPerUnit = scaled(faceDistances(box).as<float>(), (Int3{1, 1, 1} - grid_.periodic()).as<float>());
    const auto chooser = [&](Launch& launch) {
        return LinkChooser{box.as<float>(), nmPerUnit, float(width), launch.read(links_), launch.read(homePositions)};
    };
    {
        Launch launch(*stream_, "search: halo plan");
        forEach(launch, atoms, ListEntries{chooser(launch), launch.write(scanner_.counts(atoms.size()))});
    }
    atomsByPlace_.resize(scanner_.scan(*stream_));
    sorter_.keys().resize(atomsByPlace_.size());
    {
        Launch launch(*stream_, "search: halo plan");
        forEach(launch, atoms,
                ListEntries{.forEachLink = chooser(launch),
                            .starts = launch.read(scanner_.starts()),
                            .atoms = launch.write(atomsByPlace_),
                            .links = launch.write(sorter_.keys())});
    }
    sorter_.sort(*stream_, links_.size());
    sorter_.findStarts(*stream_, links_.count(), linkStarts_);

    const std::vector<int> starts = download(*stream_, linkStarts_);
    std::vector<int> counts(links_.size());
    for (std::size_t link = 0; link < counts.size(); link++) counts[link] = starts[link + 1] - starts[link];
    return counts;
}

void Halo::planMessages(const std::vector<Link>& links, const std::vector<int>& given)
{
    std::vector<int> takers(links.size()), givers(links.size()), taken(links.size());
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
    if (entries_.size() > 0) {
        Launch launch(*stream_, "halo x pack");
        forEach(launch, {0, entries_.count()},
                PackPositions{box.as<float>(), launch.read(links_), launch.read(entries_), launch.read(homePositions),
                              launch.write(packedPositions_)});
    }
    positionTransport_.start(packedPositions_);
}

void Halo::addReturnedForces(Stream& stream, Buffer<Vec3>& homeForces) const
{
    if (entries_.size() == 0) return;
    Launch launch(stream, "add returned forces");
    forEach(launch, {0, entries_.count()},
            AddReturnedForces{launch.read(entries_), launch.read(returnedForces_), launch.accumulate(homeForces)});
}

} // namespace halite
