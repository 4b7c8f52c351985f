// The program as a user meets it.
#include "tests/app/program.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <regex>

namespace halite {
namespace {

using testing::AllOf, testing::ContainsRegex, testing::HasSubstr, testing::Not, testing::StartsWith;

TEST_F(Program, RunsTheBuiltInWaterAndWritesEveryFile)
{
    const CommandResult result =
        halite("run -water 700 -replicate 2 1 1 -nsteps 500 -resethway -deffnm md -x md.h5md -nb cpu -ntomp 1 -v", 2);
    ASSERT_EQ(result.status, 0) << result.output;
    const std::string log = folder.read("md.log");
    EXPECT_THAT(log, AllOf(StartsWith(" Rank  Host"), HasSubstr("2 x 1 x 1"), ContainsRegex("non-local +pair kernel")));
    std::smatch speed;
    const std::string lastLine = log.substr(log.rfind('\n', log.size() - 2) + 1);
    ASSERT_TRUE(std::regex_search(lastLine, speed, std::regex(R"(^Performance:\s+([\d.]+))"))) << log;
    const auto json = nlohmann::json::parse(folder.read("md.json"));
    EXPECT_NEAR(json["ns_per_day"].get<double>(), std::stod(speed[1]), 1e-3);
    EXPECT_EQ(json["timed_steps"], 251);
    EXPECT_EQ(json["ranks"].size(), 2);
    EXPECT_THAT(folder.read("md.h5md"), StartsWith("\x89HDF"));
    EXPECT_THAT(folder.read("md.gro"), HasSubstr(fmt::format("{}\n", json["atoms"].get<int>())));
    EXPECT_THAT(result.output, Not(HasSubstr("\r")));
}

TEST_F(Program, OverwritesNothing)
{
    for (const char* name : {"md.log", "md.edr", "md.gro", "md.json", "md.xtc"}) folder.write(name, "precious");
    ASSERT_EQ(halite("run -water 700 -nsteps 0 -deffnm md -nb cpu").status, 0);
    for (const char* name : {"md.log", "md.edr", "md.gro", "md.json", "md.xtc"})
        EXPECT_EQ(folder.read(fmt::format("#{}.1#", name)), "precious");
}

TEST_F(Program, TouchesNoFileIfItCannotStart)
{
    folder.write("md.log", "precious");
    expectRefusal("run -deffnm md", "md.tpr");
    expectRefusal("run -deffnm md -water 700 -dd 3 1 1", "-dd");
    expectRefusal("run -deffnm md -water 2000000000", "too many for 2 rank(s)");
    expectRefusal("run -deffnm md -water 700 -replicate 100 100 100", "too many for 2 rank(s)");
    expectRefusal("run -deffnm md -water 700 -bogus", "-bogus");
    expectRefusal("run -deffnm md -water 700 -c nowhere/md.gro", "nowhere/md.gro");
    EXPECT_EQ(folder.run("ls -A; cat md.log").output, "md.log\nprecious");
}

TEST_F(Program, ReportsAFullDisk)
{
    folder.run("ln -s /dev/full md.edr");
    expectRefusal("run -water 700 -deffnm md -nb cpu", "md.edr");
}

TEST_F(Program, RunsOnTheCpuAndSaysSoWhenItSeesNoGpu)
{
    const std::string command = fmt::format("CUDA_VISIBLE_DEVICES= '{}' run -water 700 -nsteps 0", HALITE_PROGRAM);
    const CommandResult result = folder.run(command);
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.output, HasSubstr("Running on the CPU, since rank 0 has no GPU"));
    EXPECT_EQ(folder.run(command + " -nb gpu").status, 1);
}

TEST_F(Program, AloneDoesWithoutTheSessionFolderThatOtherLoneRunsMayRemove)
{
    const CommandResult result = folder.run(
        fmt::format("top=ompi.$(hostname -s).$(id -u) && mkdir $top && touch $top/jf.0 && TMPDIR=$PWD '{}' --version",
                    HALITE_PROGRAM));
    EXPECT_EQ(result.status, 0) << result.output;
}

TEST_F(Program, ChecksAnInputWithoutWriting)
{
    const CommandResult result = halite("check -water 100000 -np 8");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.output,
                AllOf(ContainsRegex("Domains +(8 x 1 x 1|4 x 2 x 1|2 x 2 x 2), of"), HasSubstr("can run")));
    EXPECT_EQ(folder.run("ls -A").output, "");
}

/// Argon, from GROMACS's preprocessor and back into its tools.
class WithGromacs : public Program {
protected:
    void SetUp() override
    {
        if (!isInstalled("gmx")) GTEST_SKIP() << "gmx is not installed";
    }

    void prepare(const std::string& moreMdp, double spacing = 0.38) const
    {
        std::string gro = "argon\n216\n";
        for (int k = 0; k < 216; k++) {
            const int x = k / 36, y = k / 6 % 6, z = k % 6;
            gro +=
                fmt::format("{:5}AR      AR{:5}{:8.3f}{:8.3f}{:8.3f}\n", k + 1, k + 1, spacing * x, 0.38 * y, 0.38 * z);
        }
        grompp(folder,
               {"dt = 0.005\nnsteps = 40\nrcoulomb = 0.9\nrvdw = 0.9\ngen-vel = yes\ngen-temp = 90\ngen-seed = 1\n"
                "nstcalcenergy = 10\nnstenergy = 10\nDispCorr = EnerPres\nverlet-buffer-tolerance = -1\nrlist = 1.1\n" +
                    moreMdp,
                "[ defaults ]\n1 2\n[ atomtypes ]\nAR 39.948 0 A 0.34 0.996\n[ moleculetype ]\nAR 1\n"
                "[ atoms ]\n1 AR 1 AR AR 1 0\n[ system ]\nargon\n[ molecules ]\nAR 216\n",
                gro + "2.28 2.28 2.28\n"});
    }
};

TEST_F(WithGromacs, FollowsMdrunAndWritesFilesThatItsToolsRead)
{
    prepare("nstxout-compressed = 20\nnstxout = 40\nnstvout = 10\n");
    ASSERT_EQ(halite("run -s topol.tpr -deffnm md -nb cpu -ntomp 1", 3).status, 0);
    ASSERT_EQ(folder.run("gmx mdrun -s topol.tpr -deffnm gmx -nt 1").status, 0);
    for (const char* term :
         {"Potential", "Disper.-corr.", "Kinetic-En.", "Temperature", "Pressure", "Pres.-DC", "Vir-YY", "Pres-XZ"}) {
        const std::vector<double> wanted = series("gmx.edr", term);
        ASSERT_EQ(wanted.size(), 5) << term;
        EXPECT_THAT(series("md.edr", term), testing::Pointwise(testing::DoubleNear(0.03), wanted)) << term;
    }
    EXPECT_THAT(folder.run("gmx check -f md.xtc").output, ContainsRegex("Coords +3 "));
    EXPECT_THAT(folder.run("gmx check -f md.trr").output,
                AllOf(ContainsRegex("Coords +2 "), ContainsRegex("Velocities +5 ")));
}

TEST_F(WithGromacs, LeavesAtomsThatAreInNoCommGroupAlone)
{
    // The atoms are too far apart to interact.
    grompp(folder, {"nsteps = 10\nnstcomm = 1\nnstcalcenergy = 1\ncomm-grps = Pair\nverlet-buffer-tolerance = -1\n",
                    "[ defaults ]\n1 2\n[ atomtypes ]\nAR 39.948 0 A 0.34 0.996\n[ moleculetype ]\nAR 1\n"
                    "[ atoms ]\n1 AR 1 AR AR 1 0\n[ system ]\nargon\n[ molecules ]\nAR 3\n",
                    "argon\n3\n"
                    "    1AR      AR    1   1.000   1.000   1.000  0.1000  0.0000  0.0000\n"
                    "    2AR      AR    2   1.000   3.000   1.000  0.5000  0.0000  0.0000\n"
                    "    3AR      AR    3   1.000   1.000   3.000  0.7000  0.0000  0.0000\n4 4 4\n",
                    "[ System ]\n1 2 3\n[ Pair ]\n1 2\n"});
    ASSERT_EQ(halite("run -s topol.tpr -c end.gro -nb cpu -ntomp 1").status, 0);
    EXPECT_EQ(folder.run("awk 'NF == 9 { print $7 }' end.gro").output, "-0.2000\n0.2000\n0.7000\n");
}

TEST_F(WithGromacs, RefusesAnUnsupportedOptionForARunButNotForOneEvaluation)
{
    prepare("IMD-group = System\n");
    expectRefusal("run", "IMD-group");
    EXPECT_EQ(halite("check").status, 1);
    ASSERT_EQ(halite("energy -json point.json").status, 0);
    EXPECT_EQ(nlohmann::json::parse(folder.read("point.json"))["forces"].size(), 216);
}

TEST_F(WithGromacs, MinimisesAndLeavesAStructureForTheNextStage)
{
    prepare("integrator = steep\nemtol = 50\n", 0.3);
    const CommandResult result = halite("run -s topol.tpr -deffnm em -c em.g96 -nsteps 500 -nb cpu -ntomp 1", 2);
    ASSERT_EQ(result.status, 0) << result.output;
    EXPECT_THAT(folder.read("em.log"), HasSubstr("Steepest Descents converged to Fmax < 50"));
    const std::vector<double> potential = series("em.edr", "Potential");
    ASSERT_GT(potential.size(), 5);
    EXPECT_TRUE(std::ranges::is_sorted(potential, std::greater()));
    // GROMACS finds the same energy in the structure. A .g96 file keeps all digits of the positions.
    ASSERT_EQ(folder
                  .run("sed -i s/steep/md/ grompp.mdp && gmx grompp -c em.g96 -maxwarn 9 -o next.tpr && gmx mdrun "
                       "-deffnm next -nt 1 -nsteps 0")
                  .status,
              0);
    EXPECT_NEAR(series("next.edr", "Potential").at(0), potential.back(), 0.1);
}

TEST_F(WithGromacs, RefusesACutShortFile)
{
    prepare("");
    folder.run("head -c 3000 topol.tpr > short.tpr");
    expectRefusal("run -s short.tpr", "short.tpr");
}

TEST_F(WithGromacs, EndsEveryRankAfterABlowUpAndLogsIt)
{
    prepare("", 0.03);
    expectRefusal("run -nb cpu", "step 0: atom");
    EXPECT_THAT(folder.read("md.log"), HasSubstr("blowing up"));
}

} // namespace
} // namespace halite
