// Text input as a user meets it, with the example that the tutorial follows.
#include "run/input/load_text.hpp"
#include "tests/app/program.hpp"

#include <regex>

namespace halite {
namespace {

using testing::AllOf, testing::HasSubstr;

class Example : public Program {
protected:
    void SetUp() override { std::filesystem::copy(HALITE_EXAMPLES "/ethanol", folder.path()); }

    /// The number that follows the pattern. One with "kB" or "MB" after it is given in bytes.
    static double numberAfter(const std::string& text, const std::string& pattern)
    {
        std::smatch match;
        if (!std::regex_search(text, match, std::regex(pattern + " ([.\\d]+) ([kM]B)?"))) return NAN;
        return std::stod(match[1]) * (match[2] == "kB" ? 1e3 : match[2] == "MB" ? 1e6 : 1);
    }
};

TEST_F(Example, ReachesTheDensityOfEthanolAndWritesWhatCheckForetold)
{
    const std::string programs = std::filesystem::path(HALITE_PROGRAM).parent_path();
    const CommandResult result = folder.run(fmt::format("OMP_NUM_THREADS=1 PATH='{}':$PATH ./run.sh", programs));
    ASSERT_EQ(result.status, 0) << result.output;
    // The density starts at 612 kg/m^3 and is 785 by experiment. The force field gives 2% more, and so short a mean
    // has an error of 1%.
    EXPECT_NEAR(numberAfter(result.output, "Mean density:"), 785, 0.07 * 785) << result.output;
    EXPECT_THAT(folder.read("density.svg"), HasSubstr("production"));

    EXPECT_THAT(result.output, AllOf(HasSubstr("125 x Ethanol: 9 atom(s), charge 0"), HasSubstr("NPT"),
                                     HasSubstr("12500 steps, 25 ps"), HasSubstr("in 26 frames")));
    for (const std::string extension : {".xtc", ".edr", ".log", ".gro", ".cpt"}) {
        const auto size = double(std::filesystem::file_size(folder / ("md" + extension)));
        EXPECT_NEAR(numberAfter(result.output, extension + ":"), size, 0.25 * size) << extension;
    }
}

TEST_F(Example, OnlyTheRootNeedsTheFilesAndWarnsOnce)
{
    folder.run("mkdir empty library && mv oplsaa.itp library && echo 'nstep = 1' >>nvt.mdp");
    expectRefusal("energy -f nvt -conf conf -I library -json one.json", "-maxwarn 1");
    const std::string flags = "run -f nvt -conf conf -maxwarn 1 -nsteps 0 -nb cpu";
    const CommandResult result =
        folder.run(fmt::format("GMXLIB=library {0} timeout 120 '{1}' -n 1 '{2}' {3} : -n 1 -wdir empty '{2}' {3}",
                               HALITE_MPI_ENVIRONMENT, HALITE_MPIEXEC, HALITE_PROGRAM, flags));
    ASSERT_EQ(result.status, 0) << result.output;
    EXPECT_THAT(result.output, HasSubstr("did you mean 'nsteps'?"));
    EXPECT_EQ(result.output.find("Warning"), result.output.rfind("Warning"));
}

TEST_F(Example, StartsFromTheLastFrameWithVelocities)
{
    ASSERT_EQ(halite("run -f em -conf conf -deffnm em").status, 0);
    folder.run("printf 'nstxout = 5\\nnstvout = 10\\n' >>nvt.mdp");
    ASSERT_EQ(halite("run -f nvt -conf em -nsteps 15 -deffnm nvt").status, 0);
    ASSERT_EQ(halite("run -f npt -conf conf -t nvt.trr -nsteps 0 -deffnm npt", 2).status, 0);
    if (!isInstalled("gmx")) GTEST_SKIP() << "GROMACS is not installed";
    folder.run("echo 0 | gmx trjconv -f nvt.trr -s conf.gro -dump 0.02 -o wanted.gro");
    const auto firstAtom = [&](const char* name) { return folder.run(fmt::format("sed -n 3p {}", name)).output; };
    EXPECT_EQ(firstAtom("npt.gro").substr(44), firstAtom("wanted.gro").substr(44));
}

TEST_F(Example, WritesAndRerunsEveryStructureFormat)
{
    if (!isInstalled("gmx")) GTEST_SKIP() << "GROMACS is not installed";
    for (const std::string name : {"out.gro", "out.pdb", "out.g96"}) {
        ASSERT_EQ(halite("run -f em -conf conf -nsteps 0 -nb cpu -ntomp 1 -deffnm em -c " + name).status, 0);
        folder.run(fmt::format("cat {0} {0} >two.{0}", name));
        const CommandResult result =
            halite(fmt::format("run -f em -conf {0} -rerun two.{0} -nb cpu -ntomp 1 -deffnm again", name));
        ASSERT_EQ(result.status, 0) << result.output;
        // The energy of the angles depends little on the rounding of the positions to 0.001 nm.
        const double wanted = series("em.edr", "Angle").at(0);
        EXPECT_THAT(series("again.edr", "Angle"),
                    AllOf(testing::SizeIs(2), testing::Each(testing::DoubleNear(wanted, 0.05 * wanted))));
    }
}

TEST_F(Example, ListsTheFilesThatItRead)
{
    const LoadedText loaded = loadText({folder / "em.mdp", folder / "topol.top", folder / "conf.gro"});
    EXPECT_THAT(loaded.files, testing::IsSupersetOf({folder / "em.mdp", folder / "topol.top", folder / "oplsaa.itp",
                                                     folder / "conf.gro"}));
}

TEST_F(Example, WarnsOfATrajectoryThatIsCutShort)
{
    folder.run("printf 'nstxout = 1\\nnstvout = 1\\n' >>nvt.mdp");
    ASSERT_EQ(halite("run -f nvt -conf conf -nsteps 2 -nb cpu -ntomp 1 -deffnm nvt").status, 0);
    folder.run("truncate -s -100 nvt.trr");
    const CommandResult result = halite("check -f npt -conf conf -t nvt.trr");
    EXPECT_EQ(result.status, 0) << result.output;
    EXPECT_THAT(result.output,
                HasSubstr("Warning: nvt.trr: its last frame is cut short; the start is the frame of step 1,"));
}

TEST_F(Example, NamesTheFolderOfEachRemark)
{
    folder.run("echo 'niter = 7' >>em.mdp && mkdir a b && cp *.* a && cp *.* b");
    const CommandResult result = halite("run -multidir a b -f em -conf conf -nsteps 0 -nb cpu -ntomp 1", 2);
    ASSERT_EQ(result.status, 0) << result.output;
    EXPECT_THAT(result.output, AllOf(HasSubstr("[a] Note: em.mdp"), HasSubstr("[b] Note: em.mdp")));
}

TEST_F(Program, BacksUpAsOftenAsItMay)
{
    const auto evaluate = [&](const std::string& environment, const std::string& flags = "") {
        folder.write("e.json", "old");
        return folder.run(fmt::format("{} {} '{}' energy -water 648 -nb cpu -ntomp 1 -json e.json {}",
                                      HALITE_MPI_ENVIRONMENT, environment, HALITE_PROGRAM, flags));
    };
    EXPECT_EQ(evaluate("GMX_MAXBACKUP=-1").status, 0);
    EXPECT_EQ(evaluate("GMX_MAXBACKUP=5", "-nobackup").status, 0);
    EXPECT_THAT(folder.read("e.json"), HasSubstr("energies"));
    EXPECT_FALSE(exists(folder / "#e.json.1#"));
    EXPECT_EQ(evaluate("GMX_MAXBACKUP=1").status, 0);
    EXPECT_EQ(folder.read("#e.json.1#"), "old");
    EXPECT_THAT(evaluate("GMX_MAXBACKUP=1").output, HasSubstr("all that GMX_MAXBACKUP allows"));
    EXPECT_EQ(folder.read("e.json"), "old");
}

} // namespace
} // namespace halite
