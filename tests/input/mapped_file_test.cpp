#include "io/file_access.hpp"
#include "tests/input/refusal.hpp"
#include "tests/support/scratch.hpp"

#include <vector>

namespace halite {
namespace {

TEST(MappedFile, KeepsEveryByte)
{
    const Scratch folder;
    folder.write("data", {"\r\n\0\xff", 4});
    const MappedFile file(folder / "data");
    EXPECT_EQ(file.text(), std::string_view("\r\n\0\xff", 4));
    EXPECT_THAT(std::vector(file.bytes().begin(), file.bytes().end()),
                testing::ElementsAre(std::byte{13}, std::byte{10}, std::byte{0}, std::byte{255}));
    folder.write("empty", "");
    EXPECT_TRUE(MappedFile(folder / "empty").text().empty());
}

TEST(MappedFile, NamesTheFileAndTheCause)
{
    const Scratch folder;
    EXPECT_THAT([&] { return MappedFile(folder / "absent.tpr"); }, isRefusedWith("absent.tpr", "No such file"));
    EXPECT_THAT([&] { return MappedFile(folder.path()); }, isRefusedWith(folder.path().string(), "Is a directory"));
}

} // namespace
} // namespace halite
