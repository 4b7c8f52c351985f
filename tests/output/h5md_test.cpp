#include "io/output/trajectory.hpp"
#include "tests/output/checks.hpp"

#include "io/output/hdf5_file.hpp"

#include <array>

namespace halite {
namespace {

using testing::ElementsAre;

/// Three frames of two atoms, read from a copy made while the writer is open: what a killed run would leave.
class H5md : public testing::Test {
protected:
    static constexpr std::int64_t firstStep = 5'000'000'000;

    void SetUp() override
    {
        const auto writer = openCompressedTrajectory(scratch_ / "md.h5md", 2, 1000);
        for (int frame = 0; frame < 3; ++frame) {
            const std::array<Vec3, 2> positions{{{float(frame), 0.123456F, -1}, {2, 3, 4}}};
            writer->write({.step = firstStep + frame,
                           .time = 1e7 + 0.002 * frame,
                           .box = {{4.0 + frame, 0, 0}, {1, 5, 0}, {-1.5, 2, 6}},
                           .positions = positions});
        }
        std::filesystem::copy_file(scratch_ / "md.h5md", scratch_ / "copy.h5md");
        file_ = Hdf5Handle(H5Fopen((scratch_ / "copy.h5md").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
        ASSERT_GE(file_.get(), 0);
    }

    /// The dataset must be stored with that type and extent.
    template<class T>
    std::vector<T> values(const std::string& name, hid_t type, const std::vector<hsize_t>& expectedExtent) const
    {
        const Hdf5Handle dataset(H5Dopen2(file_.get(), name.c_str(), H5P_DEFAULT));
        EXPECT_GT(H5Tequal(Hdf5Handle(H5Dget_type(dataset.get())).get(), type), 0) << name;
        const Hdf5Handle space(H5Dget_space(dataset.get()));
        std::vector<hsize_t> extent(H5Sget_simple_extent_ndims(space.get()));
        H5Sget_simple_extent_dims(space.get(), extent.data(), nullptr);
        EXPECT_EQ(extent, expectedExtent) << name;
        std::vector<T> result(H5Sget_simple_extent_npoints(space.get()));
        EXPECT_GE(H5Dread(dataset.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, result.data()), 0) << name;
        return result;
    }

    std::vector<int> integers(const char* object, const char* name) const
    {
        const Hdf5Handle attribute = open(object, name);
        std::vector<int> result(H5Aget_storage_size(attribute.get()) / sizeof(int));
        H5Aread(attribute.get(), H5T_NATIVE_INT, result.data());
        return result;
    }

    std::vector<std::string> fixedStrings(const char* object, const char* name) const
    {
        const Hdf5Handle attribute = open(object, name), type(H5Aget_type(attribute.get()));
        std::vector<char> bytes(H5Aget_storage_size(attribute.get()));
        H5Aread(attribute.get(), type.get(), bytes.data());
        std::vector<std::string> result;
        for (std::size_t i = 0; i < bytes.size(); i += H5Tget_size(type.get())) result.emplace_back(&bytes[i]);
        return result;
    }

    std::string unit(const std::string& dataset) const
    {
        const Hdf5Handle attribute = open(dataset.c_str(), "unit"), type(H5Aget_type(attribute.get()));
        if (H5Tis_variable_str(type.get()) <= 0) return "not a variable-length string";
        char* text = nullptr;
        H5Aread(attribute.get(), type.get(), static_cast<void*>(&text));
        std::string result = text;
        H5free_memory(text);
        return result;
    }

    std::vector<std::string> members(const char* group) const
    {
        std::vector<std::string> names;
        const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
            static_cast<std::vector<std::string>*>(list)->emplace_back(name);
            return 0;
        };
        H5Literate_by_name(file_.get(), group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names, H5P_DEFAULT);
        return names;
    }

private:
    Hdf5Handle open(const char* object, const char* name) const
    {
        return Hdf5Handle(H5Aopen_by_name(file_.get(), object, name, H5P_DEFAULT, H5P_DEFAULT));
    }

    Scratch scratch_;
    Hdf5Handle file_;
};

TEST_F(H5md, PositionsAreExactUnderBothNames)
{
    EXPECT_THAT(members("/particles"), ElementsAre("system", "trajectory"));
    for (const std::string group : {"/particles/system", "/particles/trajectory"}) {
        EXPECT_THAT(values<float>(group + "/position/value", H5T_NATIVE_FLOAT, {3, 2, 3}),
                    ElementsAre(0, 0.123456F, -1, 2, 3, 4, 1, 0.123456F, -1, 2, 3, 4, 2, 0.123456F, -1, 2, 3, 4));
        EXPECT_EQ(unit(group + "/position/value"), "nm");
    }
}

TEST_F(H5md, EveryFrameHasItsBoxWithAVectorInEachRow)
{
    EXPECT_THAT(values<float>("/particles/system/box/edges/value", H5T_NATIVE_FLOAT, {3, 3, 3}),
                ElementsAre(4, 0, 0, 1, 5, 0, -1.5, 2, 6, 5, 0, 0, 1, 5, 0, -1.5, 2, 6, 6, 0, 0, 1, 5, 0, -1.5, 2, 6));
    EXPECT_EQ(unit("/particles/system/box/edges/value"), "nm");
    EXPECT_THAT(integers("/particles/system/box", "dimension"), ElementsAre(3));
    EXPECT_THAT(fixedStrings("/particles/system/box", "boundary"), ElementsAre("periodic", "periodic", "periodic"));
}

TEST_F(H5md, StepsAndTimesHave64Bits)
{
    for (const std::string group : {"/particles/system/position", "/particles/system/box/edges"}) {
        EXPECT_THAT(values<std::int64_t>(group + "/step", H5T_NATIVE_INT64, {3}),
                    ElementsAre(firstStep, firstStep + 1, firstStep + 2));
        EXPECT_THAT(values<double>(group + "/time", H5T_NATIVE_DOUBLE, {3}),
                    ElementsAre(1e7, 1e7 + 0.002, 1e7 + 0.004));
        EXPECT_EQ(unit(group + "/time"), "ps");
    }
}

TEST_F(H5md, SaysWhatItIsAndWhatMadeIt)
{
    EXPECT_THAT(integers("/h5md", "version"), ElementsAre(1, 1));
    EXPECT_THAT(integers("/h5md/modules/halite", "version"), ElementsAre(1, 1));
    EXPECT_THAT(fixedStrings("/h5md/author", "name"), ElementsAre("unknown"));
    EXPECT_THAT(fixedStrings("/h5md/creator", "name"), ElementsAre("Halite"));
    EXPECT_THAT(fixedStrings("/h5md/creator", "version"), ElementsAre(testing::MatchesRegex("[0-9]+(\\.[0-9]+){2}")));
}

void writeFrames(TrajectoryWriter& writer, int atomCount, int count)
{
    const std::vector<Vec3> moving(atomCount, {1, 2, 3}), still(atomCount);
    for (int step = 0; step < count; step++)
        writer.write({.step = step, .box = rectangularBox(1, 2, 3), .positions = moving, .velocities = still});
}

/// As when another program cuts it while a frame is being written.
TEST(H5mdFile, GetsNoMarkIfItHasItsSizeButAHole)
{
    const Scratch scratch;
    const auto writer = openFullTrajectory(scratch / "md.h5md", 1000, {1, 1, 0});
    writeFrames(*writer, 1000, 5);
    const std::uintmax_t size = file_size(scratch / "md.h5md");
    resize_file(scratch / "md.h5md", size / 2);
    resize_file(scratch / "md.h5md", size);
    EXPECT_THAT([&] { writer->mark(); }, failsOn(scratch / "md.h5md", "no longer in it"));
}

/// The sizes give many frames to a chunk, two, and one. The index of 200 chunks has split several times.
TEST(H5mdFile, HasAMarkThatLeavesOutJustTheFullChunks)
{
    for (const auto& [atomCount, framesPerChunk] : {std::pair(30, 12), {200, 2}, {400, 1}}) {
        const Scratch scratch;
        const auto writer = openFullTrajectory(scratch / "md.h5md", atomCount, {1, 1, 0});
        writeFrames(*writer, atomCount, 201);
        const FileMark mark = writer->mark().value();
        writer->close();

        std::vector<bool> isSaved(mark.size), isInFullChunk(mark.size);
        for (const auto [begin, end] : mark.changeable) std::fill(isSaved.begin() + begin, isSaved.begin() + end, true);
        const Hdf5Handle file(H5Fopen((scratch / "md.h5md").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
        for (const char* name : {"/particles/system/position/value", "/particles/system/velocity/value"}) {
            const Hdf5Handle dataset(H5Dopen2(file.get(), name, H5P_DEFAULT)), space(H5Dget_space(dataset.get()));
            for (int chunk = 0; chunk < 201 / framesPerChunk; chunk++) {
                haddr_t address = 0;
                hsize_t size = 0;
                ASSERT_GE(H5Dget_chunk_info(dataset.get(), space.get(), chunk, nullptr, nullptr, &address, &size), 0);
                std::fill_n(isInFullChunk.begin() + std::ptrdiff_t(address), size, true);
            }
        }
        isSaved.flip();
        EXPECT_TRUE(isSaved == isInFullChunk) << atomCount;
    }
}

TEST(H5mdFile, NamesTheIntervalThatKeepsItFromBeingAppendedTo)
{
    const Scratch scratch;
    auto writer = openFullTrajectory(scratch / "md.h5md", 10, {50, 50, 100});
    const FileMark mark = writer->mark().value();
    writer->close();
    const auto appendWith = [&](FrameIntervals intervals) {
        return [&, intervals] { openFullTrajectory(scratch / "md.h5md", 10, intervals, &mark); };
    };
    const auto isRefusedFor = [](const std::string& option) {
        return testing::ThrowsMessage<InputError>(testing::ContainsRegex(option + " now asks.*-noappend"));
    };
    EXPECT_THAT(appendWith({50, 100, 100}), isRefusedFor("nstvout"));
    EXPECT_THAT(appendWith({50, 0, 100}), isRefusedFor("nstvout"));
    EXPECT_THAT(appendWith({50, 50, 50}), isRefusedFor("nstfout"));
    EXPECT_THAT(appendWith({0, 50, 100}), isRefusedFor("nstxout"));
    EXPECT_NO_THROW(appendWith({20, 20, 0})());
}

} // namespace
} // namespace halite
