// Text input as a user meets it, with the example that the tutorial follows.
#include "tests/app/program.hpp"

#include <regex>

namespace halite {
namespace {

using testing::AllOf, testing::HasSubstr;

class Example : public Program {
protected:
    void SetUp() override { std::filesystem::copy(HALITE_EXAMPLES "/ethanol", folder.path()); }

    /// With "kB" or "MB" after it, in bytes.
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
    // It starts at 612 and is 785 by experiment. The force field gives 2% more, and so short a mean has an error of 1%.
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

} // namespace
} // namespace halite
