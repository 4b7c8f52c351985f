#include "io/input/read_file.hpp"
#include "tests/input/refusal.hpp"
#include "tests/support/scratch.hpp"

namespace halite {
namespace {

TEST(ReadFile, KeepsEveryByte)
{
    const Scratch folder;
    folder.write("data", {"\r\n\0\xff", 4});
    EXPECT_THAT(readFile(folder / "data"),
                testing::ElementsAre(std::byte{13}, std::byte{10}, std::byte{0}, std::byte{255}));
    folder.write("empty", "");
    EXPECT_TRUE(readFile(folder / "empty").empty());
}

TEST(ReadFile, NamesTheFileAndTheCause)
{
    const Scratch folder;
    EXPECT_THAT([&] { readFile(folder / "absent.tpr"); }, isRefusedWith("absent.tpr", "No such file"));
    EXPECT_THAT([&] { readFile(folder.path()); }, isRefusedWith(folder.path().string(), "Is a directory"));
}

} // namespace
} // namespace halite
