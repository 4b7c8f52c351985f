// The sections of a state file, and what the checkpoints of md-vv may be used for.
#include "io/checkpoint/checkpoint_files.hpp"
#include "io/checkpoint/checkpoint_search.hpp"
#include "io/checkpoint/frame_reader.hpp"
#include "io/checkpoint/state_file.hpp"
#include "io/output/hdf5_file.hpp"
#include "tests/input/refusal.hpp"
#include "tests/input/sample.hpp"

#include <bit>

namespace halite {
namespace {

using testing::HasSubstr;

const char* const velocityVerlet = "integrator = md-vv\nnsteps = 2\n";
const char* const chains = "tcoupl = nose-hoover\nnh-chain-length = 2\ntc-grps = System\nref-t = 300\ntau-t = 1\n";

Checkpoint decoded(const std::filesystem::path& path)
{
    return decodeCheckpoint(MappedFile(path).bytes(), path);
}

Checkpoint startOf(const System& system)
{
    return {.input = traitsOf(system.model),
            .state = {.box = system.box, .positions = system.positions, .velocities = system.velocities}};
}

TEST(StateSections, AreKeptAndOptional)
{
    const Scratch folder;
    Checkpoint checkpoint;
    writeStateFile(folder / "plain.state.h5", checkpoint);
    EXPECT_FALSE(Hdf5File(MappedFile(folder / "plain.state.h5").bytes(), "plain").has("/sections"));
    EXPECT_TRUE(decoded(folder / "plain.state.h5").state.sections.empty());

    const StateSections sections{{"Nose-Hoover chains", {0.1, -1e-300, 3}}, {"a/b", {}}};
    checkpoint.state.sections = sections;
    writeStateFile(folder / "md.state.h5", checkpoint);
    EXPECT_EQ(decoded(folder / "md.state.h5").state.sections, sections);
    EXPECT_EQ(Hdf5File(MappedFile(folder / "md.state.h5").bytes(), "md").integerAttribute("/", "format_version"), 1);
}

TEST(StateSections, AreRefusedIfDamaged)
{
    const Scratch folder;
    constexpr double value = 1.2345678901;
    Checkpoint checkpoint{.state = {.sections = {{"method", {value}}}}};
    writeStateFile(folder / "md.state.h5", checkpoint);
    std::string bytes = folder.read("md.state.h5");
    const auto pattern = std::bit_cast<std::array<char, sizeof(double)>>(value);
    bytes.at(bytes.find(std::string_view(pattern.data(), pattern.size())))++;
    folder.write("md.state.h5", bytes);
    EXPECT_THAT([&] { decoded(folder / "md.state.h5"); }, isRefusedWith("damaged", "/sections"));
}

using VelocityVerletCheckpoint = WithGromacs;

TEST_F(VelocityVerletCheckpoint, FitsOnlyItsIntegratorAndChains)
{
    const System system = throughGrompp(sample(std::string(velocityVerlet) + chains));
    Checkpoint checkpoint = startOf(system);
    Model model = system.model;
    const auto check = [&] { checkFits(checkpoint, model, "md.state.h5"); };
    EXPECT_THAT(check, isRefusedWith("Nose-Hoover chains"));
    checkpoint.state.sections["Nose-Hoover chains"].resize(4);
    EXPECT_NO_THROW(check());
    model.settings.thermostat.chainLength = 3;
    EXPECT_THAT(check, isRefusedWith("nh-chain-length is 2"));
    model.settings.integrator = IntegratorKind::leapFrog;
    EXPECT_THAT(check, isRefusedWith("integrator is md-vv"));
}

// mdrun's default for md-vv is its modular simulator, whose files have another layout.
constexpr std::array simulators{"", "GMX_DISABLE_MODULAR_SIMULATOR=1 "};

TEST_F(VelocityVerletCheckpoint, OfMdrunGivesAFrameButDoesNotContinue)
{
    for (const std::string& program : gromacsReleases()) {
        const Scratch folder;
        grompp(folder, sample(std::string(velocityVerlet) + chains), program);
        for (const char* const simulator : simulators) {
            SCOPED_TRACE(simulator + program);
            const CommandResult run = folder.run(simulator + program + " -nobackup mdrun -nt 1");
            ASSERT_EQ(run.status, 0) << run.output;
            ASSERT_EQ(folder.run(program + " -nobackup trjconv -f state.cpt -o frame.trr </dev/null").status, 0);
            const StoredFrame expected = FrameReader(folder / "frame.trr").next().value();
            const StoredFrame frame = FrameReader(folder / "state.cpt").next().value();
            EXPECT_EQ(frame.step, 2);
            EXPECT_EQ(frame.box.c, expected.box.c);
            EXPECT_EQ(frame.positions, expected.positions);
            EXPECT_EQ(frame.velocities, expected.velocities);
            EXPECT_THAT([&] { decoded(folder / "state.cpt"); }, isRefusedWith("mdrun's", "integrator = md-vv"));
        }
    }
}

TEST_F(VelocityVerletCheckpoint, OfHaliteGivesAStructureButDoesNotContinue)
{
    for (const std::string& program : gromacsReleases()) {
        const Scratch folder;
        const System system = parseTpr(MappedFile(grompp(folder, sample(velocityVerlet), program)).bytes(), "tpr");
        Checkpoint checkpoint = startOf(system);
        checkpoint.outputs.marks = {{.name = "md.log"}}; // mdrun takes a checkpoint without outputs for broken
        writeCpt(folder / "md.cpt", toCpt(checkpoint, system.model.settings));
        EXPECT_THAT([&] { decoded(folder / "md.cpt"); }, isRefusedWith("md-vv", "md.state.h5"));
        for (const char* const simulator : simulators) {
            const CommandResult run = folder.run(simulator + program + " mdrun -nt 1 -cpi md.cpt -noappend");
            EXPECT_NE(run.status, 0);
            EXPECT_THAT(run.output, HasSubstr("Cannot change integrator"));
        }
        const CommandResult start = folder.run(program + " grompp -t md.cpt -o next.tpr -maxwarn 9");
        ASSERT_EQ(start.status, 0) << start.output;
        EXPECT_EQ(parseTpr(MappedFile(folder / "next.tpr").bytes(), "next.tpr").velocities, system.velocities);
    }
}

TEST_F(VelocityVerletCheckpoint, FallsBackOnTheStateFileBeforeADamagedOne)
{
    const Scratch folder;
    const System system = throughGrompp(sample(velocityVerlet));
    const CheckpointWriter writer(folder / "md.cpt", false);
    Checkpoint checkpoint = startOf(system);
    writer.write(checkpoint, system.model.settings);
    checkpoint.state.step = 10;
    checkpoint.state.positions[0].x++;
    writer.write(checkpoint, system.model.settings);
    folder.write("md.state.h5", "damaged");
    std::vector<std::string> notes;
    EXPECT_EQ(findCheckpoint({folder / "md.cpt", folder / "md.cpt"}, notes).value().path, folder / "md_prev.state.h5");
}

} // namespace
} // namespace halite
