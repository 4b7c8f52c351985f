#include "io/output/trajectory.hpp"
#include "tests/output/dumped_frames.hpp"

namespace halite {
namespace {

using testing::ContainsRegex;
using testing::Pair;
using testing::UnorderedElementsAre;

using GromacsReadsTrr = GromacsReads;

TEST_F(GromacsReadsTrr, EachFrameHasWhatItWasGiven)
{
    const Box box{{4, 0, 0}, {1, 5, 0}, {-1.5, 2, 6}};
    const std::vector<Vec3> edges{{4, 0, 0}, {1, 5, 0}, {-1.5, 2, 6}};
    const std::vector<Vec3> x{{1.23456F, -2, 3}, {4, 5, 6}}, v{{0.1F, 0.2F, -0.3F}, {0, 1, 0}},
        f{{-1e5, 1e-5, 7}, {8, 9, 0}};
    const auto writer = openFullTrajectory(scratch / "md.trr", 2);
    writer->write({.step = 0, .time = 0, .box = box, .positions = x, .velocities = v, .forces = f});
    writer->write({.step = 250, .time = 0.5, .box = box, .velocities = v});
    writer->write({.step = 500, .time = 1, .box = box, .positions = x, .forces = f});

    const std::vector<DumpedFrame> frames = parseDump(gmx("dump -f md.trr"));
    ASSERT_EQ(frames.size(), 3U);
    EXPECT_THAT(frames[0].vectors, UnorderedElementsAre(Pair("box", edges), Pair("x", x), Pair("v", v), Pair("f", f)));
    EXPECT_THAT(frames[1].vectors, UnorderedElementsAre(Pair("box", edges), Pair("v", v)));
    EXPECT_THAT(frames[2].vectors, UnorderedElementsAre(Pair("box", edges), Pair("x", x), Pair("f", f)));
    for (int i = 0; i < 3; ++i) {
        EXPECT_EQ(frames[i].step, 250 * i);
        EXPECT_EQ(frames[i].time, 0.5 * i);
    }
    EXPECT_THAT(check("-f md.trr"), ContainsRegex("Box +3 +0.5"));
}

} // namespace
} // namespace halite
