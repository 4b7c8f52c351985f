// Runs that go on with another input than their checkpoint's.
#include "tests/app/production.hpp"

namespace halite {
namespace {

using testing::AllOf, testing::ContainsRegex, testing::HasSubstr, testing::Not;

class ChangedInput : public Production {
protected:
    /// Gives the water a file of its own, in which the test can change a parameter.
    void SetUp() override
    {
        Production::SetUp();
        if (IsSkipped()) return;
        prepare();
        shell("cp \"$(gmx -version 2>&1 | sed -n 's/^Data prefix: *//p')/share/gromacs/top/oplsaa.ff/spce.itp\" .");
        shell("sed -i s,oplsaa.ff/spce,spce, topol.top");
    }

    std::string job(const std::string& flags = "") const { return run("-cpi -nsteps 20 " + flags); }

    void expectInLogAndTerminal(const std::string& said, const std::string& pattern) const
    {
        EXPECT_THAT(said, ContainsRegex(pattern));
        EXPECT_THAT(folder.read("md.log"), ContainsRegex(pattern));
    }
};

TEST_F(ChangedInput, RaisesNoAlarmForMoreStepsOrAnotherSeed)
{
    job();
    shell("gmx convert-tpr -s md.tpr -o md.tpr -nsteps 1000");
    EXPECT_THAT(job(), Not(ContainsRegex("Warning|Note")));
    prepare({{"ld-seed", "7"}, {"gen-seed", "8"}});
    EXPECT_THAT(job(), AllOf(HasSubstr("Note: ld-seed was 1, and is 7"), Not(HasSubstr("Warning"))));
}

TEST_F(ChangedInput, AsTextIsComparedWithTheTprAndWithItself)
{
    const std::string text = "-f grompp.mdp -p topol.top -conf conf.gro -n index.ndx -maxwarn 2";
    job();
    // grompp rounds as it combines the Lennard-Jones parameters.
    EXPECT_THAT(job(text), ContainsRegex("h5:\n  - the Lennard-Jones parameters have changed\n  From.*rounding alone"));
    shell("echo '; a comment' >> spce.itp");
    EXPECT_THAT(job(text), Not(HasSubstr("Warning")));
    shell("sed -i s/0.16330/0.16340/ spce.itp");
    EXPECT_THAT(job(text), AllOf(HasSubstr("the settles of SOL have changed"), Not(HasSubstr("rounding"))));
}

TEST_F(ChangedInput, NamesAParameterOfAnIncludedFileAndAnOptionOnce)
{
    job();
    shell("sed -i s/0.16330/0.16340/ spce.itp");
    prepare({{"ref-t", "300 310"}});
    expectInLogAndTerminal(job(), "Warning: the input differs from that of md.state.h5.*ref-t of group 2 was 300, and "
                                  "is 310\n  - the settles of SOL have changed\n  From step 20 on");
    EXPECT_THAT(job(), Not(HasSubstr("Warning")));

    shell("sed -i '1a [ nonbond_params ]\\nopls_116 opls_116 1 0.3165 0.66' topol.top");
    prepare({{"ref-t", "300 310"}});
    expectInLogAndTerminal(job(), "md.state.h5:\n  - the Lennard-Jones parameters have changed\n  From step 60 on");
}

TEST_F(ChangedInput, NamesTheEnergyTermsAndIntervals)
{
    job();
    prepare({{"DispCorr", "EnerPres"}, {"nstxout-compressed", "20"}});
    const std::string said = job();
    for (const char* pattern : {"DispCorr was no, and is EnerPres", "nstxout-compressed was 10, and is 20",
                                "the energy terms gain Disper. corr., Pres. DC", "md.edr .* leaves out Disper. corr.",
                                "averages in the log start afresh"})
        expectInLogAndTerminal(said, pattern);
    EXPECT_EQ(stepsIn("md.xtc"), (Steps{0, 10, 20, 40}));
}

TEST_F(ChangedInput, IsRefusedUntouchedIfATrajectoryCannotTakeItsFrames)
{
    job("-o md.h5md");
    const auto expectRefusalOf = [&](const Mdp& changes, const std::string& message) {
        prepare(changes, "changed");
        const std::string before = shell("md5sum md*");
        expectRefusal("run -deffnm md -s changed.tpr -nb cpu -cpi -o md.h5md", message);
        EXPECT_EQ(shell("md5sum md*"), before);
    };
    expectRefusalOf({{"nstvout", "40"}}, "nstvout now asks for them at an interval of their own; set nstxout");
    expectRefusalOf({{"compressed-x-grps", "Some"}}, "compressed-x-grps had all atoms, and has 60 atoms");
    shell("rm *.state.h5"); // a .cpt has no record
    expectRefusalOf({{"compressed-x-grps", "Some"}}, "compressed-x-grps had 648 atoms, and has 60 atoms");
    EXPECT_THAT(job("-s changed.tpr -o md.h5md -noappend"), HasSubstr("as part 2"));
}

} // namespace
} // namespace halite
