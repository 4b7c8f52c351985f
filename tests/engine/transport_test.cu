// Messages between devices, by every route and every mix of routes.
#include "comm/transport.hpp"
#include "core/device/graph.hpp"
#include "tests/engine/device_test.hpp"
#include "tests/engine/lost_stores.hpp"

#include <numeric>

namespace halite {
namespace {

constexpr TransportNames allToAllNames{"out", "in", "pack", "to host", "sent", "messages", "to device", "await"};

/// Three bytes, so that messages start and end at any offset.
using Item = std::array<std::uint8_t, 3>;

HALITE_INLINE Item itemAt(int sender, int index, int round)
{
    return {std::uint8_t(index), std::uint8_t(index / 251 + round), std::uint8_t(sender + 7 * round)};
}

struct PackItem {
    int rank;
    std::span<const int> round;

    HALITE_INLINE Item operator()(int index) const { return itemAt(rank, index, round[0]); }
};

struct CountWrongItem {
    int sender, offset; ///< from an item's index here to its index at the sender
    std::span<const int> round;
    std::span<const Item> items;

    HALITE_INLINE void operator()(int index, double& wrong) const
    {
        const Item wanted = itemAt(sender, index + offset, round[0]);
        for (int k = 0; k < 3; k++) wrong += items[index][k] != wanted[k];
    }
};

struct NextRound {
    std::span<int> round;

    HALITE_INLINE void operator()(int /*item*/) const { round[0]++; }
};

/// Every rank sends to every rank, in messages from a single item to several parcels. Two transports take turns, so
/// that each acknowledges the other.
class AllToAll {
public:
    AllToAll(const Routes& routes, Device& device)
        : ranks_(routes.ranks()), stream_(device, "messages"), round_(uploaded(stream_, "round", std::vector{0})),
          wrong_(uploaded(stream_, "wrong", std::vector{0.0})), even_(routes, stream_, allToAllNames),
          odd_(routes, stream_, allToAllNames)
    {
        for (Transport<Item>* const transport : {&even_, &odd_})
            transport->plan(messagesOf(ranks_.rank()), messagesOf(ranks_.rank()));
    }

    Stream& stream() { return stream_; }
    double wrongBytes() { return download(stream_, wrong_).front(); }
    int rounds() { return download(stream_, round_).front(); }

    void launchTwoRounds()
    {
        for (Transport<Item>* const transport : {&even_, &odd_}) {
            transport->start([&](Launch& launch) { return PackItem{ranks_.rank(), launch.read(round_)}; });
            transport->finish();
            Launch launch(stream_, "check");
            for (const auto& [peer, items] : messagesOf(ranks_.rank()))
                sumEach(launch, items,
                        CountWrongItem{peer, messagesOf(peer)[ranks_.rank()].items.begin - items.begin,
                                       launch.read(round_), launch.read(transport->incoming())},
                        launch.accumulate(wrong_));
            forEach(launch, {0, 1}, NextRound{launch.write(round_)});
        }
    }

private:
    std::vector<Message> messagesOf(int rank) const
    {
        constexpr std::array sizes{1, 1'500'003, 7, 1001};
        std::vector<int> peers(ranks_.size()), counts;
        std::iota(peers.begin(), peers.end(), 0);
        for (const int peer : peers) counts.push_back(sizes[(rank + peer) % sizes.size()]);
        return consecutiveMessages(peers, counts);
    }

    Communicator ranks_;
    Stream stream_;
    Buffer<int> round_;
    Buffer<double> wrong_;
    Transport<Item> even_, odd_;
};

class Transports : public DeviceTest {
protected:
    static void expectAllToArrive(const Routes& routes, Device& device)
    {
        AllToAll messages(routes, device);
        Graph graph(messages.stream());
        const bool usesGraphs = !device.isCpu() && routes.allowGraphs();
        if (usesGraphs) graph.record([&] { messages.launchTwoRounds(); });
        for (const bool asGraph : {false, true, true, true, false, true})
            if (asGraph && usesGraphs)
                graph.play();
            else
                messages.launchTwoRounds();
        EXPECT_EQ(messages.rounds(), 12);
        EXPECT_EQ(messages.wrongBytes(), 0);
    }
};

TEST_P(Transports, DeliverEveryByteInAndOutOfGraphs)
{
    Device device(GetParam().kind);
    expectAllToArrive(Routes(ranks, device, {GetParam().route}), device);
}

TEST_P(Transports, GoRoundARankThatLosesPeerStores)
{
    if (ranks.size() < 3 || GetParam().route || GetParam().kind == DeviceKind::gpu)
        GTEST_SKIP() << "it takes three ranks with peer stores in the host's memory";
    LostStores lossy(ranks.rank() == 1);
    Device device(GetParam().kind, {.observer = &lossy});
    const Routes routes(ranks, device);
    for (int peer = 0; peer < ranks.size(); peer++) {
        const Route wanted = peer == 1 || ranks.rank() == 1 ? routes.fallback() : Route::peer;
        EXPECT_EQ(routes.to(peer), peer == ranks.rank() ? Route::self : wanted);
    }
    EXPECT_FALSE(routes.areAllPeerStores());
    const std::string description = routes.description();
    EXPECT_EQ(description.find("do not arrive") != std::string::npos, ranks.isRoot()) << description;
    expectAllToArrive(routes, device);
}

TEST_P(Transports, GiveMpiGpuMemoryOnlyIfAskedToOrAfterATrial)
{
    if (ranks.size() < 2 || GetParam().route || GetParam().kind != DeviceKind::emulatedGpu)
        GTEST_SKIP() << "it takes two ranks whose MPI can take their GPUs' memory";
    Device device(GetParam().kind);
    EXPECT_EQ(Routes(ranks, device).fallback(), Route::staged);
    EXPECT_EQ(Routes(ranks, device, {.mpiTakesGpuMemory = true}).fallback(), Route::mpi);
    EXPECT_EQ(Routes(ranks, device, {.wish = Route::staged, .mpiTakesGpuMemory = true}).fallback(), Route::staged);
}

INSTANTIATE_TEST_SUITE_P(, Transports,
                         testing::Values(onCpu, DeviceChoice{"CpuWithMpi", DeviceKind::cpu, Route::mpi}, onEmulatedGpu,
                                         DeviceChoice{"EmulatedStaged", DeviceKind::emulatedGpu, Route::staged},
                                         DeviceChoice{"EmulatedWithMpi", DeviceKind::emulatedGpu, Route::mpi},
                                         onRealGpu, DeviceChoice{"RealGpuStaged", DeviceKind::gpu, Route::staged}),
                         testing::PrintToStringParamName());

} // namespace
} // namespace halite
