// .gro, .pdb and .g96 files: those that GROMACS writes, those that it reads, and those that are cut short.
#include "io/checkpoint/frame_reader.hpp"
#include "io/output/structure.hpp"
#include "tests/input/mixture.hpp"
#include "tests/input/refusal.hpp"
#include "tests/input/same_system.hpp"
#include "tests/input/sample.hpp"

namespace halite {
namespace {

using testing::HasSubstr;

std::vector<StoredFrame> framesOf(FrameReader& reader)
{
    std::vector<StoredFrame> frames;
    while (std::optional<StoredFrame> frame = reader.next()) frames.push_back(std::move(*frame));
    return frames;
}

std::vector<StoredFrame> framesOf(const std::filesystem::path& path)
{
    FrameReader reader(path);
    return framesOf(reader);
}

void expectNear(std::span<const Vec3> got, std::span<const Vec3> wanted)
{
    ASSERT_EQ(got.size(), wanted.size());
    for (std::size_t atom = 0; atom < got.size(); atom++) EXPECT_LT(norm(got[atom] - wanted[atom]), 1e-6) << atom;
}

class StructureFile : public WithGromacs, public testing::WithParamInterface<std::string> {
protected:
    void gmx(const std::string& arguments) const
    {
        const CommandResult result = folder.run("echo 0 | gmx -quiet -nobackup " + arguments);
        ASSERT_EQ(result.status, 0) << result.output;
    }

    void expectMixture(const StoredFrame& frame) const
    {
        expectNear(frame.positions, system.positions);
        if (GetParam() != "pdb") expectNear(frame.velocities, system.velocities);
        // A .pdb file has the angles to 0.01 degrees.
        const Box& box = system.box;
        EXPECT_LT(norm(frame.box.a - box.a) + norm(frame.box.b - box.b) + norm(frame.box.c - box.c), 5e-4);
    }

    /// Has gmx write the mixture at steps 10, 20 and 30.
    void writeTrajectory() const
    {
        writeStructure(folder / "conf.gro", system.model.topology, system.box, system.positions, system.velocities);
        const auto writer = openFullTrajectory(folder / "traj.trr", int(system.positions.size()));
        for (const int step : {10, 20, 30})
            writer->write({step, step / 4.0, system.box, system.positions, system.velocities});
        gmx("trjconv -f traj.trr -s conf.gro -o " + name);
    }

    Scratch folder;
    System system = Mixture().read();
    std::string name = "out." + GetParam();
};

TEST_P(StructureFile, IsReadByGromacsAsItWasWritten)
{
    const Topology& topology = system.model.topology;
    writeStructure(folder / "wanted.gro", topology, system.box, system.positions, system.velocities);
    writeStructure(folder / name, topology, system.box, system.positions, system.velocities);
    gmx("editconf -o got.gro -f " + name);
    expectMixture(framesOf(folder / "got.gro").at(0));
    const auto labels = [&](const char* file) {
        return folder.run(fmt::format("sed '1d;$d' {} | cut -c-20", file)).output;
    };
    EXPECT_EQ(labels("got.gro"), labels("wanted.gro"));
    expectMixture(framesOf(folder / name).at(0));
}

TEST_P(StructureFile, IsNotWrittenWithANumberThatDoesNotFit)
{
    for (const float value : {1e7F, std::numeric_limits<float>::quiet_NaN()}) {
        system.positions[1].y = value;
        EXPECT_THAT([&] { writeStructure(folder / name, system.model.topology, system.box, system.positions, {}); },
                    testing::ThrowsMessage<RunError>(HasSubstr("atom 2 (CA")));
    }
}

TEST_P(StructureFile, GivesEveryFrameThatGromacsWrote)
{
    writeTrajectory();
    FrameReader reader(folder / name);
    const std::vector<StoredFrame> frames = framesOf(reader);
    ASSERT_EQ(frames.size(), 3);
    EXPECT_FALSE(reader.wasCutShort());
    for (int step = 10; const StoredFrame& frame : frames) {
        expectMixture(frame);
        EXPECT_EQ(frame.step, step);
        EXPECT_EQ(frame.time, step / 4.0);
        step += 10;
    }
}

TEST_P(StructureFile, CountsFramesThatNameNoStep)
{
    writeStructure(folder / name, system.model.topology, system.box, system.positions, system.velocities);
    folder.write(name, folder.read(name) + folder.read(name));
    const std::vector<StoredFrame> frames = framesOf(folder / name);
    ASSERT_EQ(frames.size(), 2);
    EXPECT_EQ(frames[1].step, 1);
    EXPECT_EQ(frames[1].time, 1);
}

TEST_P(StructureFile, KeepsTheWholeFramesWhenItIsCutShort)
{
    writeTrajectory();
    const std::string whole = folder.read(name);
    // From within the last frame's head to its last number, which in a .pdb file ends in column 54.
    const std::size_t end = GetParam() == "pdb" ? whole.rfind("ATOM") + 54 : whole.size() - 2;
    for (std::size_t size = whole.size() * 2 / 3 + 60; size < end; size += 7) {
        folder.write(name, whole.substr(0, size));
        FrameReader reader(folder / name);
        const std::size_t count = framesOf(reader).size();
        // A box that is cut right after its third number cannot be told from a rectangular one.
        if (text::Line({}, whole.substr(0, size).substr(whole.rfind('\n', size - 1))).size() == 3 && count == 3)
            continue;
        EXPECT_TRUE(count == 2 && reader.wasCutShort()) << size << " of " << whole.size() << " bytes";
    }
}

TEST_P(StructureFile, IsRefusedAsTheStartIfItIsCutShort)
{
    const std::string file = "conf." + GetParam();
    for (const double share : {0.2, 0.5, 0.9}) {
        Mixture mixture;
        mixture.input.coordinates = file;
        std::string& text = mixture.files.at(file);
        text.resize(std::size_t(share * double(text.size())));
        EXPECT_THAT([&] { mixture.read(); }, isRefusedWith(file, "cut short")) << share;
    }
}

INSTANTIATE_TEST_SUITE_P(, StructureFile, testing::Values("gro", "pdb", "g96"),
                         [](const auto& format) { return format.param; });

TEST(G96, GivesTheSystemOfTheGroFile)
{
    Mixture mixture;
    mixture.input.restraints = mixture.input.coordinates = "conf.g96";
    mixture.edit("conf.g96", "POSITION\n", "# a comment\nLATTICESHIFTS\n0 0 0\nEND\nPOSITION\n# another\n");
    EXPECT_TRUE(areSame(mixture.read(), Mixture().read()));
    EXPECT_THAT([&] { Mixture(mixture).edit("conf.g96", "1.100000000", "1,100000000").read(); },
                isRefusedWith("conf.g96:10", "three numbers"));
    EXPECT_THAT([&] { Mixture(mixture).edit("conf.g96", " HA ", " HX ").read(); }, isRefusedWith("1 warning(s)"));
}

TEST(StartFile, ThatIsCutShortGetsAWarningThatDoesNotStopIt)
{
    Mixture box;
    std::string& gro = box.files.at("conf.gro");
    gro.resize(gro.size() - 3);
    box.read();
    EXPECT_THAT(box.remarks.text(), HasSubstr("Warning: conf.gro: the last number of the box seems to be cut short"));

    Mixture state;
    const System system = state.read();
    state.input.state = "md.trr";
    state.state = {system.box, system.positions, system.velocities, 500, 1.5, true};
    EXPECT_THAT(
        state.read().model.provenance.remarks,
        HasSubstr("Warning: md.trr: its last frame is cut short; the start is the frame of step 500, at 1.5 ps"));
}

} // namespace
} // namespace halite
