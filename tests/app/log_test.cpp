// The log as the record of a run, and what a run says on the terminal.
#include "run/report/describe.hpp"
#include "run/report/performance.hpp"
#include "tests/app/program.hpp"

#include <regex>

namespace halite {
namespace {

using testing::AllOf, testing::ContainsRegex, testing::HasSubstr, testing::Not;

TEST(LogText, ListsFilesRemarksAndParameters)
{
    const Provenance provenance{.files = {{"my run.mdp", "0a1b"}, {"topol.top", "2c3d"}},
                                .options = {{"dt", "0.002"}, {"ld-seed", "1993"}},
                                .remarks = "Note: my run.mdp:1: title is obsolete\n"};
    EXPECT_EQ(describeProvenance(provenance), "\nFiles read, with their SHA-256:\n"
                                              "0a1b  my run.mdp\n"
                                              "2c3d  topol.top\n"
                                              "\nNotes and warnings on the input:\n"
                                              "Note: my run.mdp:1: title is obsolete\n"
                                              "\nInput Parameters:\n"
                                              "   dt                             = 0.002\n"
                                              "   ld-seed                        = 1993\n");
    EXPECT_EQ(describeProvenance({}), "");
}

TEST(LogText, CountsSharedHardwareOnce)
{
    const gpu::Description first{.uuid = "first"}, second{.uuid = "second"};
    const Placement placement{.ranks = {{.host = "a", .cores = {0, 1}, .gpu = first},
                                        {.host = "a", .cores = {1, 2}, .gpu = first},
                                        {.host = "b", .cores = {0, 1}, .gpu = second}}};
    EXPECT_THAT(describePlacement(placement),
                HasSubstr("\nRunning on 2 nodes with total 5 processing units, 2 compatible GPUs\n"));
}

TEST(LogText, FoldsTheRowsThatAreSmallOnEveryRank)
{
    const Performance performance{.steps = 1000,
                                  .elapsed = {.wall = 1},
                                  .rows = {{"host", "large", 1, 0.9, 0.9, 0.9},
                                           {"host", "uneven", 1, 0, 0.005, 0.02},
                                           {"host", "small", 1, 0.004, 0.004, 0.004},
                                           {"host", "tiny", 1, 0.001, 0.001, 0.001}}};
    EXPECT_THAT(timeTable(performance, false, false),
                AllOf(HasSubstr("large"), HasSubstr("uneven"), Not(HasSubstr("small")), Not(HasSubstr("tiny")),
                      ContainsRegex("\n2 more [a-z1%, -]+ 5\\.0 +0\\.5\n")));
    EXPECT_THAT(timeTable(performance, false, true),
                AllOf(HasSubstr("small"), HasSubstr("tiny"), Not(HasSubstr("2 more"))));
}

/// A lattice of 64 argon atoms, in two groups, as text input.
class Log : public Program {
protected:
    void prepare(const std::string& mdp) const
    {
        std::string gro = "argon\n64\n";
        for (int k = 0; k < 64; k++) {
            const int x = k / 16, y = k / 4 % 4, z = k % 4;
            gro += fmt::format("{:5}{:5}   AR{:5}{:8.3f}{:8.3f}{:8.3f}\n", k + 1, k < 16 ? "ONE" : "TWO", k + 1,
                               0.38 * x, 0.39 * y, 0.4 * z);
        }
        folder.write("conf.gro", gro + "2.4 2.4 2.4\n");
        folder.write("argon.itp", "[ defaults ]\n1 2\n[ atomtypes ]\nAR 39.948 0 A 0.34 0.996\n");
        folder.write("topol.top", "#include \"argon.itp\"\n[ moleculetype ]\nONE 1\n[ atoms ]\n1 AR 1 ONE AR 1 0\n"
                                  "[ moleculetype ]\nTWO 1\n[ atoms ]\n1 AR 1 TWO AR 1 0\n"
                                  "[ system ]\nargon\n[ molecules ]\nONE 16\nTWO 48\n");
        folder.write("grompp.mdp", "rcoulomb = 0.9\nrvdw = 0.9\nverlet-buffer-tolerance = -1\nrlist = 1.1\n" + mdp);
    }

    /// Runs Halite, and returns what it said on the terminal.
    std::string run(const std::string& flags = "", int ranks = 1) const
    {
        const CommandResult result = halite("run -conf conf.gro -maxwarn 9 -nb cpu -ntomp 1 " + flags, ranks);
        EXPECT_EQ(result.status, 0) << result.output;
        return result.output;
    }

    /// What the pattern's group captures where it first matches.
    static std::string found(const std::string& text, const std::string& pattern)
    {
        std::smatch match;
        if (!std::regex_search(text, match, std::regex(pattern))) throw std::runtime_error(pattern + " in " + text);
        return match[1];
    }

    void expectFrameOfEveryJob(const std::string& name) const
    {
        const std::string date = " [A-Z][a-z]{2} [A-Z][a-z]{2} [ 0-9]{2} [0-9:]{8} [0-9]{4}\n";
        EXPECT_THAT(folder.read(name),
                    AllOf(ContainsRegex("\nRunning on 1 node with total [0-9]+ processing units\n"),
                          ContainsRegex("\nDate +[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9:]{8} [-+][0-9]{4}\n"),
                          HasSubstr(labelled("Folder", canonical(folder.path()).string())), HasSubstr("Core t (s)"),
                          ContainsRegex("\nStarted mdrun on rank 0" + date + ".*\nFinished mdrun on rank 0" + date)));
    }

    static constexpr const char* twoBaths = "dt = 0.02\nnsteps = 50\nnstcalcenergy = 10\nnstenergy = 10\nnstxout = 25\n"
                                            "gen-vel = yes\ngen-temp = 200\ngen-seed = 1\ntcoupl = berendsen\n"
                                            "nsttcouple = 1\ntc-grps = ONE TWO\ntau-t = 0.5 0.5\nref-t = 50 400\n";
};

TEST_F(Log, EveryKindOfJobBeginsAndEndsAlike)
{
    prepare(twoBaths);
    run("-deffnm md -f grompp -p topol");
    expectFrameOfEveryJob("md.log");
    EXPECT_THAT(folder.run("tail -n 1 md.log").output, testing::StartsWith("Performance:"));
    run("-deffnm again -f grompp -p topol -rerun md.trr");
    expectFrameOfEveryJob("again.log");
    prepare("integrator = steep\nnsteps = 3\n");
    run("-deffnm em -f grompp -p topol");
    expectFrameOfEveryJob("em.log");
}

TEST_F(Log, AJobThatPausesHasFinishedAndOneThatFailsHasNot)
{
    prepare("nsteps = -1\n");
    EXPECT_THAT(run("-maxh 0.00001"), HasSubstr("Paused"));
    EXPECT_THAT(folder.read("md.log"), HasSubstr("Finished mdrun"));
    prepare("nsteps = 100\ndt = 5\ngen-vel = yes\ngen-seed = 1\n");
    EXPECT_EQ(halite("run -conf conf.gro -maxwarn 9 -nb cpu -ntomp 1").status, 1);
    EXPECT_THAT(folder.read("md.log"), AllOf(HasSubstr("\nError: "), Not(HasSubstr("Finished mdrun"))));
}

TEST_F(Log, HasMdrunsDriftGroupTemperaturesAndDegreesOfFreedom)
{
    if (!isInstalled("gmx")) GTEST_SKIP() << "gmx is not installed";
    for (const std::string mdp : {twoBaths, "dt = 0.04\nnsteps = 10\nnstlist = 1\ngen-vel = yes\ngen-seed = 1\n"}) {
        prepare(mdp);
        ASSERT_EQ(folder.run("gmx grompp -maxwarn 9 && timeout 60 gmx mdrun -nt 1 -g gmx.log").status, 0);
        ASSERT_EQ(halite("run -s topol.tpr -nb cpu -ntomp 1").status, 0);
        const std::string ours = folder.read("md.log"), theirs = folder.read("gmx.log");
        const auto expectAlike = [&](const std::string& pattern, double relativeError) {
            const double wanted = std::stod(found(theirs, pattern));
            EXPECT_NEAR(std::stod(found(ours, pattern)), wanted, relativeError * std::abs(wanted)) << pattern;
        };
        EXPECT_THAT(ours, HasSubstr(found(theirs, "(Energy conservation over .*\n)")));
        // The drift is printed with three digits, and is a small difference of energies in single precision.
        expectAlike(R"(Conserved energy drift: (\S+) kJ/mol/ps per atom)", 0.02);
        EXPECT_THAT(ours, HasSubstr("from 189 degrees of freedom"));
        if (mdp != twoBaths) continue;
        EXPECT_THAT(ours, HasSubstr("freedom: 47.25 in ONE, 141.75 in TWO\n"));
        // Both logs end with the averages.
        const auto lastGroups = [](const std::string& log) { return log.substr(log.rfind("T-ONE")); };
        for (const char* pattern : {R"(T-TWO\n +(\S+))", R"(T-TWO\n +\S+ +(\S+))"})
            EXPECT_NEAR(std::stod(found(lastGroups(ours), pattern)), std::stod(found(lastGroups(theirs), pattern)),
                        0.02);
    }
}

TEST_F(Log, CoreTimeLeavesOutTheTimeThatARunIsSuspended)
{
    prepare("nsteps = -1\n");
    constexpr const char* script = R"sh(
        {} '{}' run -conf conf.gro -maxwarn 9 -nb cpu -ntomp 1 2>job.out &
        until grep -qs Energies md.log || ! kill -0 $!; do sleep 0.01; done
        kill -STOP $!; sleep 1; kill -CONT $!; kill -TERM $!; wait $!)sh";
    ASSERT_EQ(folder.run(fmt::format(script, HALITE_MPI_ENVIRONMENT, HALITE_PROGRAM)).status, 0);
    const std::string log = folder.read("md.log");
    const double core = std::stod(found(log, R"(Time: +(\S+))")), wall = std::stod(found(log, R"(Time: +\S+ +(\S+))"));
    EXPECT_GT(nlohmann::json::parse(folder.read("md.json"))["core_seconds"].get<double>(), 0);
    EXPECT_LT(core, wall - 0.5); // The rest of that second is for the thread that writes.
    EXPECT_THAT(log, HasSubstr("Finished mdrun"));
}

TEST_F(Log, AMinimisationShowsItsStepsAndSaysWhyItDidNotConverge)
{
    prepare("integrator = steep\nnsteps = 3\nemtol = 0.001\n");
    const std::string said = run("-v");
    EXPECT_THAT(said, ContainsRegex("\nStep=    0,.* Epot= .*\nStep=    1,.* Fmax= .*, atom= [0-9]+\n"));
    for (const std::string& text : {said, folder.read("md.log")})
        EXPECT_THAT(text, AllOf(HasSubstr("Energy minimization reached the maximum number of steps"),
                                HasSubstr("Steepest Descents did not converge to Fmax < 0.001 in ")));
    prepare("integrator = steep\nnsteps = 3\nemtol = 1000\n");
    EXPECT_THAT(run(), AllOf(HasSubstr("converged to Fmax < 1000"), Not(HasSubstr("Energy minimization"))));
}

TEST_F(Log, UnderMultidirEveryLineNamesItsFolder)
{
    prepare("gen-vel = yes\nnsteps = 5\n");
    folder.run("mkdir a 'b c' && cp *.* a && cp *.* 'b c' && echo old >a/md.log");
    const std::string said = run("-v -pin on -multidir a 'b c'", 2);
    EXPECT_THAT(said,
                AllOf(HasSubstr("[a] Performance:"), HasSubstr("[b c] Performance:"), HasSubstr("[a] Backed up")));
    // The launcher may cut one rank's output with another's, so the lines are counted and not matched one by one.
    const std::regex name(R"(\[(a|b c)\] )");
    EXPECT_EQ(std::distance(std::sregex_iterator(said.begin(), said.end(), name), {}), std::ranges::count(said, '\n'))
        << said;
    EXPECT_THAT(folder.read("a/md.log"), Not(HasSubstr("[a]")));
}

TEST_F(Log, RecordsTheFilesTheRemarksAndTheSeedsOfTextInput)
{
    prepare("integrator = sd\ntc-grps = System\ntau-t = 1\nref-t = 90\ngen-vel = yes\nnsteps = 20\n");
    const std::string said = run("-reprod -c first.gro"), log = folder.read("md.log");
    for (const std::string file : {"grompp.mdp", "topol.top", "argon.itp", "conf.gro"})
        EXPECT_THAT(
            log, ContainsRegex(folder.run("sha256sum " + file).output.substr(0, 64).append("  (\\./)?").append(file)));
    EXPECT_THAT(
        log, AllOf(HasSubstr(found(said, "(Note: .*velocities are drawn.*\n)")), ContainsRegex("\n   dt += 0.001\n")));

    // The seeds that were drawn repeat the run.
    const std::string seeds = found(log, R"((ld-seed += -?\d+\n))") + found(log, R"((gen-seed += -?\d+\n))");
    folder.write("grompp.mdp", folder.read("grompp.mdp") + seeds);
    run("-reprod -c second.gro");
    EXPECT_EQ(folder.read("second.gro"), folder.read("first.gro"));
}

} // namespace
} // namespace halite
