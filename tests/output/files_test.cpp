#include "io/output/backup.hpp"
#include "io/output/output_file.hpp"
#include "tests/output/checks.hpp"

#include <array>

namespace halite {
namespace {

namespace fs = std::filesystem;

TEST(OutputFile, ReplacesTheContentsAndShowsThemAfterAFlush)
{
    const Scratch scratch;
    scratch.write("md.log", "what an earlier run wrote");
    OutputFile file(scratch / "md.log");
    file.write("text");
    file.write(std::array{std::byte{0}, std::byte{'\n'}});
    file.flush();
    EXPECT_EQ(scratch.read("md.log"), std::string("text\0\n", 6));
}

TEST(OutputFile, ReportsAPathThatCannotBeCreated)
{
    const Scratch scratch;
    const fs::path path = scratch / "missing/md.log";
    EXPECT_THAT([&] { OutputFile{path}; }, failsOn(path, "No such file or directory"));
}

TEST(OutputFile, ReportsAFullDisk)
{
    OutputFile file("/dev/full");
    file.write("short enough to be buffered");
    EXPECT_THAT([&] { file.flush(); }, failsOn("/dev/full", "No space left"));
    EXPECT_THAT([&] { file.write(std::string(1 << 20, 'x')); }, failsOn("/dev/full", "No space left"));
}

TEST(OutputFile, MayBeAddedToByOthersButNotCut)
{
    const Scratch scratch;
    OutputFile file(scratch / "md.log");
    file.allowOtherWriters();
    scratch.run("printf theirs >> md.log");
    file.write(" ours");
    EXPECT_EQ(file.mark().value().size, 11);
    scratch.run("truncate -s 10 md.log");
    EXPECT_THAT([&] { file.mark(); }, failsOn(scratch / "md.log", "it has 10 bytes, and 11 were written"));
}

TEST(LockFile, IsTakenAgainOnceRemovedUnlessAnotherHasIt)
{
    const Scratch scratch;
    const fs::path path = scratch / "lock";
    const auto isTaken = testing::ThrowsMessage<InputError>(testing::HasSubstr("md.xtc: another run"));
    LockFile first(path, "md.xtc");
    fs::remove(path);
    first.renew();
    EXPECT_THAT([&] { LockFile(path, "md.xtc"); }, isTaken);
    fs::remove(path);
    const LockFile second(path, "md.xtc");
    EXPECT_THAT([&] { first.renew(); }, isTaken);
}

TEST(BackUp, TakesTheFirstFreeNumber)
{
    const Scratch scratch;
    scratch.write("#md.log.2#", "older");
    fs::create_symlink("nowhere", scratch / "#md.log.3#");

    scratch.write("md.log", "first");
    EXPECT_EQ(backUp(scratch / "md.log"), scratch / "#md.log.1#");
    scratch.write("md.log", "second");
    EXPECT_EQ(backUp(scratch / "md.log"), scratch / "#md.log.4#");

    EXPECT_FALSE(fs::exists(scratch / "md.log"));
    EXPECT_EQ(scratch.read("#md.log.1#"), "first");
    EXPECT_EQ(scratch.read("#md.log.2#"), "older");
    EXPECT_EQ(scratch.read("#md.log.4#"), "second");
}

TEST(BackUp, LeavesAloneWhatIsNotARegularFile)
{
    const Scratch scratch;
    fs::create_directory(scratch / "folder");
    fs::create_symlink("/dev/null", scratch / "discarded");
    for (const char* name : {"missing", "folder", "discarded"}) EXPECT_EQ(backUp(scratch / name), std::nullopt) << name;
    EXPECT_TRUE(fs::is_directory(scratch / "folder"));
    EXPECT_TRUE(fs::is_character_file(scratch / "discarded"));
}

TEST(BackUp, ReportsARenameThatFails)
{
    const Scratch scratch;
    const std::string longestName(255, 'x');
    scratch.write(longestName, "kept");
    EXPECT_THAT([&] { backUp(scratch / longestName); }, failsOn(scratch / longestName, "too long"));
    EXPECT_EQ(scratch.read(longestName), "kept");
}

} // namespace
} // namespace halite
