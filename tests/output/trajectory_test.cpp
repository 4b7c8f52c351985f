// What holds for every format.
#include "io/output/trajectory.hpp"
#include "tests/output/checks.hpp"

#include <sys/resource.h>

#include <csignal>
#include <iostream>

namespace halite {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int atomCount = 1000;

class EveryTrajectory : public testing::TestWithParam<std::string> {
protected:
    static void writeFrames(const fs::path& path, int frameCount)
    {
        const auto writer =
            GetParam() == "trr" ? openFullTrajectory(path, atomCount) : openCompressedTrajectory(path, atomCount, 1000);
        const std::vector<Vec3> positions(atomCount);
        for (int step = 0; step < frameCount; ++step) {
            writer->write({.step = step, .box = rectangularBox(1, 2, 3), .positions = positions});
        }
    }

    /// Ends as the program does: by one message and an orderly exit. Run it in a process of its own.
    [[noreturn]] static void runOutOfSpace(const fs::path& path, rlim_t bytes)
    {
        std::signal(SIGXFSZ, SIG_IGN);
        const rlimit limit{bytes, bytes};
        setrlimit(RLIMIT_FSIZE, &limit);
        try {
            writeFrames(path, 1000);
        } catch (const RunError& error) {
            std::cerr << error.what();
            std::exit(EXIT_FAILURE);
        }
        std::exit(EXIT_SUCCESS);
    }

    Scratch scratch;
    std::string name = "md." + GetParam();
};

TEST_P(EveryTrajectory, ReportsAPathThatCannotBeCreated)
{
    const fs::path path = scratch / "missing" / name;
    EXPECT_THAT([&] { writeFrames(path, 1); }, failsOn(path, "No such file or directory"));
}

TEST_P(EveryTrajectory, ReportsAFullDisk)
{
    fs::create_symlink("/dev/full", scratch / name);
    EXPECT_THAT([&] { writeFrames(scratch / name, 1); }, failsOn(scratch / name, "No space left"));
}

TEST_P(EveryTrajectory, EndsCleanlyWhenSpaceRunsOutMidway)
{
    EXPECT_EXIT(runOutOfSpace(scratch / name, 100'000), testing::ExitedWithCode(EXIT_FAILURE),
                testing::Eq((scratch / name).string() + ": cannot write the file: File too large"));
}

INSTANTIATE_TEST_SUITE_P(, EveryTrajectory, testing::Values("h5md", "trr", "xtc"),
                         [](const auto& test) { return test.param; });

TEST(Trajectory, RefusesWhatAFormatCannotHoldBeforeTouchingTheFile)
{
    const Scratch scratch;
    EXPECT_THAT([&] { openCompressedTrajectory(scratch / "md.tng", 10, 1000); },
                ThrowsMessage<InputError>(HasSubstr(".xtc or .h5md")));
    EXPECT_THAT([&] { openCompressedTrajectory(scratch / "md.xtc", 10, 0); },
                ThrowsMessage<InputError>(HasSubstr("compressed-x-precision")));
    EXPECT_THAT([&] { openCompressedTrajectory(scratch / "md.xtc", 300'000'000, 1000); },
                ThrowsMessage<InputError>(HasSubstr("at most")));
    EXPECT_THAT([&] { openFullTrajectory(scratch / "md.trr", 200'000'000); },
                ThrowsMessage<InputError>(HasSubstr("at most")));
    EXPECT_TRUE(fs::is_empty(scratch.path()));
}

} // namespace
} // namespace halite
