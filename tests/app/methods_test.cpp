// What the program does for an optional method, with the electric field as the example, and for velocity Verlet.
#include "tests/app/production.hpp"

namespace halite {
namespace {

using testing::AllOf, testing::ContainsRegex, testing::HasSubstr, testing::Not, testing::StartsWith;

class AppliedField : public Production {
protected:
    void prepareField(Mdp changes = {}) const
    {
        changes.insert({{"electric-field-y", "2 150 0.04 0.02"}, {"nsteps", "40"}});
        prepare(changes);
    }

    Steps stepsInXvg(const std::string& file) const
    {
        std::istringstream numbers(shell(R"(awk '!/^@/ { printf "%.0f\n", $1 / 0.002 }' )" + file));
        return {std::istream_iterator<std::int64_t>(numbers), {}};
    }
};

TEST_F(AppliedField, IsDescribedAndWrittenIfAskedFor)
{
    prepareField();
    const auto describesIt = ContainsRegex("Electric field +2 V/nm along y");
    EXPECT_THAT(halite("check -s md").output, describesIt);
    run("-nsteps 0");
    EXPECT_THAT(folder.read("md.log"), describesIt);
    EXPECT_FALSE(exists(folder / "md.xvg"));

    folder.write("md.xvg", "old");
    run("-field");
    EXPECT_EQ(folder.read("#md.xvg.1#"), "old");
    EXPECT_THAT(folder.read("md.xvg"),
                AllOf(StartsWith("@    title \"Applied electric field\""), ContainsRegex("\n +0.04 +0 +2 +0\n")));
    EXPECT_EQ(stepsInXvg("md.xvg"), multiples(1, 40));

    EXPECT_THAT(halite(std::string("run -deffnm md -cpi") + onCpu).output, HasSubstr("md.xvg: was an output before"));
    run("-field -cpi -noappend -nsteps 10");
    EXPECT_EQ(stepsInXvg("md.part0002.xvg"), multiples(1, 50, 40));
}

TEST_F(AppliedField, IsComparedWithTheCheckpoint)
{
    prepare({{"nsteps", "10"}});
    EXPECT_THAT(run("-field"), HasSubstr("Note: -field ignored"));
    EXPECT_FALSE(exists(folder / "md.xvg"));
    prepareField();
    EXPECT_THAT(run("-cpi -nsteps 10"), HasSubstr("electric-field-y was not set, and is 2 150 "));
    EXPECT_THAT(run("-cpi -nsteps 10"), Not(HasSubstr("Warning")));
}

TEST_F(AppliedField, AVelocityVerletRunWithChainsResumesBitForBit)
{
    prepareField({{"integrator", "md-vv"}, {"tcoupl", "nose-hoover"}, {"nh-chain-length", "4"}});
    run("-s md -reprod -field", 2, "whole");
    EXPECT_THAT(folder.read("whole.log"),
                AllOf(ContainsRegex("Integrator +velocity Verlet"), HasSubstr("Nose-Hoover chains of 4 every 5 steps"),
                      HasSubstr("Conserved En."), HasSubstr("Conserved energy drift")));

    EXPECT_THAT(run("-reprod -field -maxh 1e-9", 2), HasSubstr("Paused before step 10"));
    folder.write("md.xvg", folder.read("md.xvg") + "a line from after the checkpoint\n");
    run("-reprod -field -cpi", 2);
    for (const std::string ending : {".xvg", ".xtc", ".trr", ".edr", ".gro"})
        EXPECT_TRUE(folder.read("md" + ending) == folder.read("whole" + ending)) << ending;
}

} // namespace
} // namespace halite
