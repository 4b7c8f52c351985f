#include "pme/row_shuffle.hpp"

#include "pme/fft.hpp"

#include <numeric>

namespace halite {
namespace {

template<class T>
struct PackRows {
    unsigned rowLength;
    std::span<const int> rows;
    std::span<const T> from;

    HALITE_INLINE T operator()(unsigned item) const
    {
        return from[rows[item / rowLength] * rowLength + item % rowLength];
    }
};

template<class T>
struct SumRows {
    unsigned rowLength;
    std::span<const int> starts, sources;
    std::span<const T> incoming;
    std::span<T> to;

    HALITE_INLINE void operator()(unsigned item) const
    {
        const unsigned row = item / rowLength;
        T sum{};
        for (int k = starts[row]; k < starts[row + 1]; k++)
            sum = sum + incoming[sources[k] * rowLength + item % rowLength];
        to[item] = sum;
    }
};

std::vector<Message> messagesFor(const RowsByPeer& rows, int rowLength)
{
    std::vector<int> peers(rows.size()), counts(rows.size());
    for (std::size_t peer = 0; peer < rows.size(); peer++)
        peers[peer] = int(peer), counts[peer] = int(rows[peer].size()) * rowLength;
    return consecutiveMessages(peers, counts);
}

std::vector<int> joined(const RowsByPeer& rows)
{
    std::vector<int> all;
    for (const std::vector<int>& own : rows) all.insert(all.end(), own.begin(), own.end());
    return all;
}

constexpr TransportNames names{.outgoing = "given mesh rows",
                               .incoming = "taken mesh rows",
                               .pack = "mesh pack",
                               .toHost = "mesh D2H",
                               .sent = "pme_mesh_on_host",
                               .messages = "MPI: PME mesh",
                               .toDevice = "mesh H2D",
                               .await = "await mesh"};

} // namespace

template<class T>
RowShuffle<T>::RowShuffle(const Routes& routes, Stream& stream, const RowsByPeer& given, const RowsByPeer& taken,
                          int rowLength)
    : stream_(&stream), rowLength_(rowLength), givenRows_(uploaded(stream, "given rows", joined(given))),
      sourceStarts_(stream.device(), "row source starts"), sources_(stream.device(), "row sources"),
      transport_(routes, Exchange::Tag::meshRows, stream, names)
{
    const std::vector<int> targets = joined(taken);
    std::vector<int> sources(targets.size()), starts(targets.empty() ? 1 : std::ranges::max(targets) + 2);
    std::iota(sources.begin(), sources.end(), 0);
    std::ranges::stable_sort(sources, {}, [&](int source) { return targets[source]; });
    for (const int target : targets) starts[target + 1]++;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    upload(stream, sourceStarts_, starts);
    upload(stream, sources_, sources);
    transport_.plan(messagesFor(given, rowLength), messagesFor(taken, rowLength));
}

template<class T>
void RowShuffle<T>::start(const Buffer<T>& from)
{
    transport_.start(
        [&](Launch& launch) { return PackRows<T>{unsigned(rowLength_), launch.read(givenRows_), launch.read(from)}; });
}

template<class T>
void RowShuffle<T>::finish(Buffer<T>& to)
{
    transport_.finish();
    if (to.size() == 0) return;
    HALITE_ASSERT(to.size() == (sourceStarts_.size() - 1) * rowLength_);
    Launch launch(*stream_, "mesh unpack");
    forEach(launch, Range{0, to.count()},
            SumRows<T>{unsigned(rowLength_), launch.read(sourceStarts_), launch.read(sources_),
                       launch.read(transport_.incoming()), launch.write(to)});
}

template class RowShuffle<float>;
template class RowShuffle<Complex>;

} // namespace halite
