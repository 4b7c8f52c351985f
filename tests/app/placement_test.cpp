#include "core/base/error.hpp"
#include "run/placement.hpp"

#include <gmock/gmock.h>

namespace halite {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::ThrowsMessage;

/// A rank that sees GPUs with these one-letter UUIDs.
RankHardware rankWith(const std::string& gpus, std::vector<int> cores = {0, 1, 2, 3, 4, 5, 6, 7},
                      const char* host = "a")
{
    RankHardware rank{host, std::move(cores), 0, {{}, "none here"}};
    for (const char uuid : gpus) rank.gpus.usable.push_back({int(rank.gpus.usable.size()), "GPU", {uuid}});
    return rank;
}

std::string gpusOf(const Placement& placement)
{
    std::string uuids;
    for (const RankPlacement& rank : placement.ranks) uuids += rank.gpu ? rank.gpu->uuid : "-";
    return uuids;
}

TEST(Placement, SpreadsANodesRanksOverItsGpus)
{
    EXPECT_EQ(gpusOf(placeRanks({}, std::vector(4, rankWith("AB")))), "AABB");
    EXPECT_EQ(gpusOf(placeRanks({}, std::vector(2, rankWith("ABCD")))), "AB");
    EXPECT_EQ(
        gpusOf(placeRanks({}, {rankWith("AB"), rankWith("CD", {0}, "b"), rankWith("AB"), rankWith("CD", {1}, "b")})),
        "ACBD");
}

TEST(Placement, FollowsGpuId)
{
    EXPECT_EQ(gpusOf(placeRanks({.gpuIds = {3, 1}}, std::vector(4, rankWith("ABCD")))), "DDBB");
    EXPECT_THAT([] { placeRanks({.gpuIds = {2}}, {rankWith("AB")}); },
                ThrowsMessage<InputError>(HasSubstr("no usable GPU 2")));
}

TEST(Placement, TellsGpusApartWhenEveryRankSeesItsOwnAsNumberZero)
{
    const Placement own = placeRanks({}, {rankWith("A"), rankWith("B")});
    EXPECT_EQ(gpusOf(own), "AB");
    EXPECT_THAT(own.whyThisWait, Not(HasSubstr("share a GPU")));
    EXPECT_THAT(placeRanks({}, {rankWith("A"), rankWith("A")}).whyThisWait, HasSubstr("share a GPU"));
}

TEST(Placement, FallsBackToTheCpuOnlyIfNoGpuWasAskedFor)
{
    const std::vector hardware{rankWith("A"), rankWith("")};
    const Placement placement = placeRanks({}, hardware);
    EXPECT_EQ(gpusOf(placement), "--");
    EXPECT_THAT(placement.whyThisMode, HasSubstr("rank 1 has no GPU: none here"));
    EXPECT_THAT([&] { placeRanks({.forces = Target::gpu}, hardware); },
                ThrowsMessage<InputError>(HasSubstr("rank 1 has no GPU")));
}

TEST(Placement, DividesCoresAmongTheRanksThatShareThem)
{
    const auto threads = [](const HardwareOptions& options, const std::vector<RankHardware>& hardware) {
        std::vector<int> counts;
        for (const RankPlacement& rank : placeRanks(options, hardware).ranks) counts.push_back(rank.threads);
        return counts;
    };
    EXPECT_THAT(threads({}, std::vector(3, rankWith(""))), ElementsAre(2, 2, 2));
    EXPECT_THAT(threads({}, {rankWith("", {0, 1, 2}), rankWith("", {3})}), ElementsAre(3, 1));
    EXPECT_THAT(threads({}, {rankWith("A")}), ElementsAre(1));
    EXPECT_THAT(threads({.update = Target::cpu}, {rankWith("A")}), ElementsAre(8));
    EXPECT_THAT(threads({.threads = 5}, {rankWith("")}), ElementsAre(5));
}

TEST(Placement, PollsOnlyWhenTold)
{
    const std::vector crowded{rankWith("A", {0}), rankWith("B", {0})};
    EXPECT_EQ(placeRanks({}, crowded).wait, WaitPolicy::synchronize);
    EXPECT_THAT(placeRanks({}, crowded).whyThisWait, HasSubstr("share cores"));
    EXPECT_EQ(placeRanks({.wait = WaitPolicy::poll}, crowded).wait, WaitPolicy::poll);
}

} // namespace
} // namespace halite
