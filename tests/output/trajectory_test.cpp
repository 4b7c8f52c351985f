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
    static std::unique_ptr<TrajectoryWriter> open(const fs::path& path, const FileMark* kept = nullptr)
    {
        return GetParam() == "trr" ? openFullTrajectory(path, atomCount, {1, 0, 0}, kept)
                                   : openCompressedTrajectory(path, atomCount, 1000, kept);
    }

    static void write(TrajectoryWriter& writer, int firstStep, int endStep)
    {
        for (int step = firstStep; step < endStep; ++step) {
            const std::vector<Vec3> positions(atomCount, {float(step), 1, 2});
            writer.write({.step = step, .box = rectangularBox(1 + step, 2, 3), .positions = positions});
        }
    }

    static void writeFrames(const fs::path& path, int frameCount) { write(*open(path), 0, frameCount); }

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

/// The worst that a kill or a crash can do: whatever was written after the mark is garbage, in place too.
TEST_P(EveryTrajectory, IsCutBackToAMarkAndGoesOn)
{
    const fs::path path = scratch / name, unbroken = scratch / ("unbroken." + GetParam());
    writeFrames(unbroken, 200);
    std::optional<FileMark> mark;
    for (const int first : {0, 50, 100, 150}) {
        auto writer = open(path, mark ? &*mark : nullptr);
        write(*writer, first, first + 50);
        mark = writer->mark();
        const std::string atMark = scratch.read(name);
        write(*writer, first + 50, first + 120);
        writer.reset();
        std::string damaged = scratch.read(name);
        for (std::size_t k = 0; k < damaged.size(); k++)
            if (k >= atMark.size() || damaged[k] != atMark[k]) damaged[k] = '?';
        scratch.write(name, damaged);

        verify(path, *mark);
        cutBack(path, *mark);
        ASSERT_TRUE(scratch.read(name) == atMark);
    }
    EXPECT_LT(mark->saved.size(), mark->size / 10) << "the atoms' values are not to be saved";
    const std::string compare = GetParam() == "h5md" ? "h5diff " : "cmp ";
    EXPECT_EQ(scratch.run(compare + name + " " + unbroken.string()).output, "");
}

TEST_P(EveryTrajectory, IsNotAppendedToIfChangedOrShortened)
{
    const fs::path path = scratch / name;
    const auto writer = open(path);
    write(*writer, 0, 20);
    const FileMark mark = writer->mark().value();
    const auto isRefused = [&](const char* cause) {
        EXPECT_THAT([&] { verify(path, mark); }, ThrowsMessage<InputError>(HasSubstr(cause)));
    };
    scratch.write(name, std::string(mark.size, 'x'));
    isRefused("changed or replaced");
    scratch.write(name, "x");
    isRefused("it has 1 bytes");
    fs::remove(path);
    isRefused("missing");
}

TEST_P(EveryTrajectory, IsPutBackWholeIfRemovedOrReplaced)
{
    const fs::path path = scratch / "out" / name, unbroken = scratch / ("unbroken." + GetParam());
    writeFrames(unbroken, 100);
    fs::create_directory(scratch / "out");
    const auto writer = open(path);
    EXPECT_EQ(writer->restore(), std::nullopt);
    for (int step = 0; const auto& [mishap, words] : {std::pair("rm out/$f", "was removed"),
                                                      {"mv out/$f elsewhere", "was removed or renamed"},
                                                      {"mv out moved", "was removed"},
                                                      {"cp out/$f copy && mv copy out/$f", "was replaced"}}) {
        ASSERT_EQ(scratch.run("f=" + name + "; " + mishap).status, 0);
        write(*writer, step, step + 20);
        step += 20;
        EXPECT_THAT(writer->restore(), testing::Optional(HasSubstr(words)));
        EXPECT_EQ(mismatchOf(path, writer->mark().value()), std::nullopt);
    }
    write(*writer, 80, 100);
    writer->close();
    const std::string compare = GetParam() == "h5md" ? "h5diff out/" : "cmp out/";
    EXPECT_EQ(scratch.run(compare + name + " " + unbroken.string()).output, "");
    EXPECT_TRUE(exists(scratch / ("out/#" + name + ".1#")));
}

TEST_P(EveryTrajectory, GetsNoMarkOnceItWasCutOrAddedTo)
{
    const fs::path path = scratch / name;
    for (const std::string mishap : {": > ", "truncate -s -100 ", "printf junk >> "}) {
        const auto writer = open(path);
        write(*writer, 0, 5);
        scratch.run(mishap + name);
        const auto goOn = [&] {
            write(*writer, 5, 10);
            writer->mark();
        };
        EXPECT_THAT(goOn, failsOn(path, "another program has changed the file")) << mishap;
    }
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
