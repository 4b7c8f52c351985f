// Runs through the library, with no command line. It is a program of its own, since a process that has started MPI
// cannot start mpirun.
#include "run/input/load_system.hpp"
#include "run/job.hpp"
#include "tests/support/scratch.hpp"

#include <gmock/gmock.h>

namespace halite {
namespace {

namespace fs = std::filesystem;

using testing::AllOf, testing::HasSubstr, testing::Not, testing::StartsWith, testing::ThrowsMessage;

class Library : public testing::Test {
protected:
    /// A folder with twelve waters, whose topology is in an include folder that the .mdp file names.
    RunOptions prepare(const std::string& name, int steps) const
    {
        const std::string given = HALITE_APP_TESTS "/release_0.1.0/";
        fs::create_directories(scratch / name / "parts");
        fs::copy(given + "conf.gro", scratch / name);
        fs::copy(given + "topol.top", scratch / name / "parts/water.itp");
        scratch.write(name + "/topol.top", "#include \"water.itp\"\n");
        scratch.write(name + "/md.mdp", scratch.read(given + "grompp.mdp") + "include = -Iparts\n");
        return {.folder = RunFolder(scratch / name),
                .input = {.text = TextInput{"md.mdp", "topol.top", "conf.gro"}},
                .steps = steps};
    }

    Scratch scratch;
    Communicator self = Communicator::self();
    Placement placement = settleRanks({.forces = Target::cpu, .threads = 1}, self);
};

TEST_F(Library, DoesTwoRunsInTheirOwnFolders)
{
    const fs::path workingDirectory = fs::current_path();
    RunOptions first = prepare("a", 10);
    runJob(first, self, placement);
    runJob(prepare("b", 30), self, placement);
    first.checkpoints.input = "state.cpt";
    runJob(first, self, placement);

    EXPECT_EQ(fs::current_path(), workingDirectory);
    EXPECT_THAT(scratch.read("a/md.json"), HasSubstr("\"last_step\": 20"));
    EXPECT_THAT(scratch.read("b/md.json"), HasSubstr("\"last_step\": 30"));
    EXPECT_THAT(scratch.read("a/md.log"),
                AllOf(HasSubstr("Continuing from state.state.h5 at step 10"), HasSubstr("  parts/water.itp\n"),
                      HasSubstr(" " + fs::canonical(scratch / "a").string() + "\n")));
    for (const char* file : {"a/md.log", "a/state.cpt", "a/state.state.h5"})
        EXPECT_THAT(scratch.read(file), Not(HasSubstr(fs::canonical(scratch / "a").string() + "/"))) << file;
}

TEST_F(Library, NamesFilesInErrorsAsTheyWereGiven)
{
    RunOptions options = prepare("a", 10);
    options.input = {.tpr = "missing.tpr"};
    EXPECT_THAT([&] { runJob(options, self, placement); }, ThrowsMessage<SharedError>(StartsWith("missing.tpr: ")));
}

TEST_F(Library, RunsASystemThatTheCallerHasChanged)
{
    RunOptions options = prepare("a", 10);
    options.paths.ofMethods["field"] = "field.xvg";
    System system = loadSystem(options, self);
    system.model.methodOptions["electric-field-x"] = "1 0 0";
    EXPECT_THAT([&] { runJob(options, system, self, placement); },
                ThrowsMessage<SharedError>(HasSubstr("needs four numbers")));
    system.model.methodOptions["electric-field-x"] = "1 0 0 0";
    runJob(options, system, self, placement);
    EXPECT_THAT(scratch.read("a/field.xvg"), testing::ContainsRegex("\n +0.01 +1 +0 +0\n$"));
}

} // namespace
} // namespace halite

int main(int count, char** arguments)
{
    testing::InitGoogleTest(&count, arguments);
    const halite::MpiSession mpi;
    return RUN_ALL_TESTS();
}
