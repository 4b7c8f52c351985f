#include "app/flags.hpp"
#include "core/error.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <iterator>
#include <sstream>

namespace halite {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::ThrowsMessage;

Options parsed(const std::string& line)
{
    std::istringstream words(line);
    return parseCommandLine({std::istream_iterator<std::string>(words), {}});
}

TEST(Options, NameFilesAsMdrunDoes)
{
    const Options plain = parsed("run");
    EXPECT_EQ(plain.input.tpr, "topol.tpr");
    EXPECT_EQ(plain.paths.energies, "ener.edr");
    EXPECT_EQ(plain.paths.structure, "confout.gro");
    const Options named = parsed("run -deffnm out/npt.2 -x t.h5md -e energies");
    EXPECT_EQ(named.input.tpr, "out/npt.2.tpr");
    EXPECT_EQ(named.paths.json, "out/npt.2.json");
    EXPECT_EQ(named.paths.compressedTrajectory, "t.h5md");
    EXPECT_EQ(named.paths.energies, "energies.edr");
}

TEST(Options, NameTextInputAsGromppDoes)
{
    EXPECT_FALSE(parsed("run").input.text);
    const TextInput text =
        parsed("run -f npt -conf nvt.pdb -t nvt -I a -I b -maxwarn 2 -deffnm md").input.text.value_or(TextInput());
    EXPECT_EQ(text.mdp, "npt.mdp");
    EXPECT_EQ(text.topology, "topol.top");
    EXPECT_EQ(text.coordinates, "nvt.pdb");
    EXPECT_EQ(text.state, "nvt.cpt");
    EXPECT_FALSE(text.index || text.restraints);
    EXPECT_THAT(text.includeFolders, ElementsAre("a", "b"));
    EXPECT_EQ(text.allowedWarnings, 2);
}

TEST(Options, ReadValues)
{
    const Options options = parsed("run -nsteps -1 -dd 2 1 3 -gpu_id 0,12 -nstlist 0 -noconfout -wait poll");
    EXPECT_EQ(options.steps, -1);
    EXPECT_EQ(options.domains, (Int3{2, 1, 3}));
    EXPECT_THAT(options.hardware.gpuIds, ElementsAre(0, 12));
    EXPECT_EQ(options.hardware.wait, WaitPolicy::poll);
    EXPECT_FALSE(options.searchInterval || options.writeStructure);
    EXPECT_THAT(parsed("run -gpu_id 012").hardware.gpuIds, ElementsAre(0, 1, 2));
    EXPECT_EQ(parsed("run -nsteps 5000000000").steps, 5'000'000'000);
}

TEST(Options, ReadThoseOfCheckpointsAsMdrunDoes)
{
    const Options plain = parsed("run -cpi -maxh -1 -replex 0");
    EXPECT_EQ(plain.checkpoints.input, "state.cpt");
    EXPECT_EQ(plain.checkpoints.minutes, 15);
    EXPECT_FALSE(plain.checkpoints.append || plain.maxHours);
    const Options named = parsed("run -deffnm md -cpi old -cpt -1 -append no -v yes -maxh .5 -multidir a b");
    EXPECT_EQ(named.checkpoints.input, "old.cpt");
    EXPECT_EQ(named.paths.checkpoint, "md.cpt");
    EXPECT_EQ(named.checkpoints.append, false);
    EXPECT_TRUE(named.verbose && !named.checkpoints.minutes && named.maxHours == 0.5);
    EXPECT_THAT(named.folders, ElementsAre("a", "b"));
    EXPECT_EQ(parsed("run -cpi md.state.h5").checkpoints.input, "md.state.h5");
}

TEST(Options, AreAllInTheManual)
{
    std::ostringstream manual;
    manual << std::ifstream(HALITE_DOCS "/flags.md").rdbuf();
    for (const Command command : {Command::run, Command::energy, Command::check}) {
        const auto flags = flagsOf(command);
        for (const auto& flag : flags.options()) {
            const std::string name = flag->long_name().substr(flag->long_name().starts_with("no") ? 2 : 0);
            EXPECT_THAT(manual.str(), testing::ContainsRegex("`-(no)?" + name + "[` ]")) << name;
        }
    }
}

TEST(Options, SayWhatIsWrong)
{
    for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
             {"", "needs a command"},
             {"mdrun", "mdrun: is not a command"},
             {"run -plumed a.dat", "-plumed: Halite does not support PLUMED"},
             {"run -replex 100", "does not support replica exchange"},
             {"run -append -noappend", "contradicts -noappend"},
             {"run -rerun a.xtc -cpi", "leave out -cpi"},
             {"run -multidir", "takes 1 value(s), not 0"},
             {"run -maxh nan", "-maxh: must be"},
             {"run -nst 5", "-nst: this command has no such flag"},
             {"run -deffnm -resethway", "-deffnm: takes 1 value(s), not 0"},
             {"run -dd 2 2", "-dd: takes 3 value(s), not 2"},
             {"run topol.tpr", "topol.tpr: expected a flag"},
             {"run -nsteps ten", "'-nsteps' is invalid"},
             {"run -nsteps 1 -nsteps 2", "given twice"},
             {"run -ntomp -3", "at least 0"},
             {"run -nb fast", "takes auto, cpu, gpu, not 'fast'"},
             {"run -nb cpu -update gpu", "-nb cpu"},
             {"run -gpu_id 0,x", "takes numbers"},
             {"run -c out.pdb", "-c: takes a .gro file"},
             {"run -s a.tpr -water 1000", "give one of them"},
             {"run -s a.tpr -n a.ndx", "-n: is for text input"},
             {"run -f a.mdp -c a.gro", "-conf: must name the starting structure"},
             {"energy -water 1000", "needs -json"}})
        EXPECT_THAT([&text = line] { parsed(text); }, ThrowsMessage<InputError>(HasSubstr(message))) << line;
}

} // namespace
} // namespace halite
