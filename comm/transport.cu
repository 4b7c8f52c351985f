#include "comm/transport.hpp"

#include <cstdio>
#include <thread>

namespace halite::detail {
namespace {

/// Where a sender is to store one message and its flag.
struct Address {
    gpu::MemoryHandle items, flags;
    int firstItem, flag;
    Identity itemsAllocation, flagsAllocation, flagIdentity; ///< for the stream-order checker
};

/// Whether a flag has reached `round`. The counts may wrap around.
HALITE_INLINE bool shows(unsigned& flag, unsigned round)
{
    return int(atomic::loadFromPeer(flag) - round) >= 0;
}

/// Waits for the next round's flags, and calls idle() in between.
template<class Idle>
HALITE_INLINE void awaitRound(std::span<unsigned> flags, RoundCounters& counters, const Idle& idle)
{
    const unsigned round = ++counters.received;
    for (unsigned& flag : flags)
        while (!shows(flag, round)) idle();
    atomic::fenceForPeers();
}

/// One thread waits, so that the rest of the GPU is free for the kernels that it waits for. The wait has a time-out,
/// since a kernel that spins may outlast the end of the job.
struct AwaitPeers {
    static constexpr int patience = 120; // s

    std::span<unsigned> flags;
    std::span<RoundCounters> counters;

    HALITE_INLINE void operator()(int /*item*/) const
    {
        const std::uint64_t deadline = deviceTime() + patience * 1'000'000'000ULL;
        awaitRound(flags, counters[0], [&] {
            if (deviceTime() > deadline) giveUp();
#ifndef __CUDA_ARCH__
            std::this_thread::yield();
#endif
        });
        counters[0].latest.end = deviceTime();
    }

    static HALITE_INLINE void giveUp()
    {
        printf("Error: nothing has come from another rank's GPU for %d s; it has died, or -halo staged is needed\n",
               patience);
#ifdef __CUDA_ARCH__
        __trap();
#else
        std::abort();
#endif
    }
};

/// A third rank may need this one to call MPI before its own messages are complete.
struct CallsMpi {
    const Communicator& ranks;

    HALITE_INLINE void operator()() const
    {
#ifndef __CUDA_ARCH__
        ranks.idle();
#endif
    }
};

std::vector<Message> takingRoute(const Routes& routes, Route route, std::vector<Message> messages)
{
    std::erase_if(messages,
                  [&](const Message& message) { return routes.to(message.peer) != route || message.items.empty(); });
    return messages;
}

std::vector<Message> oneItemEach(std::vector<Message> messages)
{
    for (int k = 0; Message& message : messages) {
        message.items = {k, k + 1};
        k++;
    }
    return messages;
}

/// The device for memory that MPI may be given. Not every CUDA-aware MPI takes memory from a stream-ordered pool.
Device& deviceForMpi(const Routes& routes, Device& device)
{
    return device.isRealGpu() && routes.fallback() == Route::mpi ? device.shareable() : device;
}

} // namespace

TransportBase::TransportBase(const Routes& routes, Exchange::Tag tag, Stream& stream, const TransportNames& names,
                             std::size_t itemSize)
    : stream_(&stream), names_(names), outgoing_(deviceForMpi(routes, stream.device()), names.outgoing),
      deliveries_(stream.device(), "deliveries"), counters_(stream.device(), "round counters", 1), routes_(routes),
      itemSize_(itemSize), exchange_(routes.ranks(), tag), outgoingOnHost_(stream.device().host(), names.outgoing),
      incomingOnHost_(stream.device().host(), names.incoming), flags_(mailboxDevice(), "peer flags"),
      sent_(stream.device(), names.sent)
{
}

Device& TransportBase::mailboxDevice() const
{
    for (int rank = 0; rank < routes_.ranks().size(); rank++)
        if (routes_.to(rank) == Route::peer) return stream_->device().shareable();
    return deviceForMpi(routes_, stream_->device());
}

void TransportBase::plan(const std::vector<Message>& sends, const std::vector<Message>& receives,
                         std::span<std::byte> incoming, Identity incomingAllocation)
{
    sentCount_ = sends.empty() ? 0 : sends.back().items.end;
    mpiSends_ = takingRoute(routes_, routes_.fallback(), sends);
    mpiReceives_ = takingRoute(routes_, routes_.fallback(), receives);
    selfReceives_ = takingRoute(routes_, Route::self, receives);
    traffic_ = {};
    for (const auto& [peer, items] : sends)
        if (!items.empty() && routes_.to(peer) != Route::self)
            traffic_ = traffic_ + Traffic{1, double(items.size()) * double(itemSize_)};
    clear(*stream_, "plan messages", counters_);
    outgoing_.resize(mpiSends_.empty() ? 0 : sentCount_ * itemSize_);
    if (isStaged()) {
        outgoingOnHost_.resize(outgoing_.size());
        incomingOnHost_.resize(mpiReceives_.empty() ? 0 : incoming.size());
    }

    const std::vector<Delivery> toPeers =
        swapAddresses(takingRoute(routes_, Route::peer, sends), takingRoute(routes_, Route::peer, receives), incoming,
                      incomingAllocation);
    signals_ = !toPeers.empty();
    std::byte* outgoing = nullptr;
    {
        Launch launch(*stream_, "plan messages");
        outgoing = launch.write(outgoing_).data();
    }
    auto nextFromSelf = selfReceives_.begin();
    auto nextToPeer = toPeers.begin();
    std::vector<Delivery> deliveries;
    for (const auto& [peer, items] : sends) {
        if (items.empty()) continue;
        if (routes_.to(peer) == Route::peer)
            deliveries.push_back(*nextToPeer++);
        else if (routes_.to(peer) == Route::self)
            deliveries.push_back(
                {items.end, incoming.data() + std::ptrdiff_t(itemSize_) * (nextFromSelf++->items.begin - items.begin),
                 nullptr});
        else
            deliveries.push_back({items.end, outgoing, nullptr});
    }
    upload(*stream_, deliveries_, deliveries);
}

std::vector<Delivery> TransportBase::swapAddresses(const std::vector<Message>& sends,
                                                   const std::vector<Message>& receives, std::span<std::byte> incoming,
                                                   Identity incomingAllocation)
{
    flags_.resize(receives.size());
    flagIdentities_.resize(receives.size());
    std::ranges::generate(flagIdentities_, newIdentity);
    peerStores_.clear();
    if (sends.empty() && receives.empty()) return {};
    SharedMemory& memory = *mailboxDevice().sharedMemory();
    std::vector<Address> here, there(sends.size());
    {
        Launch launch(*stream_, "plan messages");
        const std::span<unsigned> flags = launch.write(flags_);
        launch.clear(std::as_writable_bytes(flags));
        for (const Message& message : receives)
            here.push_back({memory.handleOf(incoming.data()), memory.handleOf(flags.data()), message.items.begin,
                            int(here.size()), incomingAllocation, flags_.allocation(), flagIdentities_[here.size()]});
    }
    stream_->synchronize(); // the flags are down before any peer learns of them
    Exchange addresses(routes_.ranks(), Exchange::Tag::mailboxes);
    addresses.start<Address>(here, oneItemEach(receives), there, oneItemEach(sends));
    addresses.finish();

    std::vector<Delivery> deliveries;
    for (std::size_t k = 0; k < sends.size(); k++) {
        auto* const items = static_cast<std::byte*>(memory.map(there[k].items));
        auto* const flags = static_cast<unsigned*>(memory.map(there[k].flags));
        if (!items || !flags) throw std::runtime_error("another rank's memory cannot be mapped; use -halo staged");
        deliveries.push_back({sends[k].items.end,
                              items + std::ptrdiff_t(itemSize_) * (there[k].firstItem - sends[k].items.begin),
                              flags + there[k].flag});
        const std::size_t first = there[k].firstItem, flag = there[k].flag;
        peerStores_.push_back(
            {{Access::Kind::write, there[k].itemsAllocation, names_.incoming, first, first + sends[k].items.size()},
             {Access::Kind::accumulate, there[k].flagsAllocation, "peer flags", flag, flag + 1},
             there[k].flagIdentity});
    }
    return deliveries;
}

void TransportBase::declareStores(Launch& launch, const WriteIncoming& incoming)
{
    launch.write(outgoing_);
    for (const Message& message : selfReceives_) incoming(launch, message.items);
    for (const PeerStore& store : peerStores_) {
        launch.declare(store.items);
        launch.declare(store.flag);
        launch.raisesFlag(store.flagIdentity);
    }
}

void TransportBase::afterPacking(const WriteIncoming& incoming)
{
    if (isStaged()) copy(*stream_, names_.toHost, outgoingOnHost_, outgoing_);
    stream_->record(sent_);
    if (stream_->device().isCpu()) post(incoming);
}

void TransportBase::post(const WriteIncoming& incoming)
{
    sent_.waitOnHost();
    Launch launch(stream_->device().host(), names_.messages);
    std::span<std::byte> to;
    for (const Message& message : mpiReceives_)
        to = isStaged() ? launch.write(incomingOnHost_) : incoming(launch, message.items);
    exchange_.startBytes(launch.read(isStaged() ? outgoingOnHost_ : outgoing_), mpiSends_, to, mpiReceives_, itemSize_);
}

bool TransportBase::hasArrived()
{
    Launch launch(stream_->device(), "look for messages");
    const unsigned round = launch.read(counters_)[0].received + 1;
    return exchange_.isDone() &&
           std::ranges::all_of(launch.accumulate(flags_), [&](unsigned& flag) { return shows(flag, round); });
}

void TransportBase::finish(const WriteIncoming& incoming)
{
    if (!mpiSends_.empty() || !mpiReceives_.empty()) {
        if (!stream_->device().isCpu()) post(incoming);
        const Launch launch(stream_->device().host(), names_.messages);
        exchange_.finish();
    }
    if (isStaged() && !mpiReceives_.empty()) {
        Launch launch(*stream_, names_.toDevice);
        const auto from = launch.read(incomingOnHost_);
        for (const Message& message : mpiReceives_) {
            const std::size_t first = message.items.begin * itemSize_, size = message.items.size() * itemSize_;
            launch.copy(incoming(launch, message.items).subspan(first, size), from.subspan(first, size));
        }
    }
    const bool stampsArrival = names_.isTimed && !stream_->device().isCpu() && !mpiReceives_.empty();
    if (flags_.size() > 0 || stampsArrival) awaitPeers();
}

void TransportBase::awaitPeers()
{
    Launch launch(*stream_, names_.await);
    for (const Identity flag : flagIdentities_) launch.awaitsFlag(flag);
    if (stream_->device().isCpu())
        awaitRound(launch.accumulate(flags_), launch.write(counters_)[0], CallsMpi{routes_.ranks()});
    else
        forEach(launch, {0, 1}, AwaitPeers{launch.accumulate(flags_), launch.write(counters_)});
}

} // namespace halite::detail
