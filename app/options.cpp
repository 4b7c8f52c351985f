#include "app/options.hpp"

#include "core/error.hpp"

#include <boost/algorithm/string/split.hpp>
#include <boost/program_options.hpp>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>

namespace halite {
namespace {

namespace po = boost::program_options;

constexpr int mostThreads = 1024, mostRanks = 100000;

constexpr const char* usage = R"(Halite: molecular dynamics for GPU clusters

  halite run    [INPUT] [flags]       runs a simulation; start it with mpirun or srun for several ranks
  halite energy [INPUT] -json FILE    computes the energies and forces of the input as it is
  halite check  [INPUT] [-np N]       says whether the input can run, and how it would be split

'halite COMMAND -h' lists a command's flags.
)";

template<class T>
po::typed_value<T>* takes(const char* name)
{
    return po::value<T>()->value_name(name);
}

po::typed_value<std::vector<int>>* takesThree()
{
    return po::value<std::vector<int>>()->multitoken()->value_name("X Y Z");
}

po::options_description flagsOf(Command command)
{
    po::options_description flags;
    const auto add = [&](auto... description) { flags.add_options()(description...); };
    add("s", takes<std::string>("FILE"), "the run input (topol.tpr)");
    add("f", takes<std::string>("FILE"), "in place of -s: the settings (grompp.mdp)");
    add("p", takes<std::string>("FILE"), "with them, the topology (topol.top)");
    add("conf", takes<std::string>("FILE"), "and the starting structure, as .gro or .pdb");
    add("n", takes<std::string>("FILE"), "groups of atoms, as .ndx (the default groups)");
    add("r", takes<std::string>("FILE"), "the structure that position restraints hold atoms to");
    add("t", takes<std::string>("FILE"), "a .cpt or .trr whose last positions, velocities and box replace -conf's");
    add("I", po::value<std::vector<std::string>>()->composing()->value_name("FOLDER"),
        "where else to look for included files; may be repeated");
    add("maxwarn", takes<int>("N"), "how many warnings about text input to pass (0)");
    add("water", takes<int>("N"), "in place of files: a box of SPC/E water with about N atoms");
    add("replicate", takesThree(), "tile the input along each box vector");
    add("deffnm", takes<std::string>("NAME"), "the default name of every file");
    add("dd", takesThree(), "the grid of domains (the one with the smallest halos)");
    add("nb", takes<std::string>("auto|cpu|gpu"), "where forces are computed (on a GPU if there is one)");
    if (command != Command::energy) {
        add("nsteps", takes<std::int64_t>("N"), "the number of steps; -1 is without end, -2 the input's");
        add("nstlist", takes<int>("N"), "steps between pair searches (the cheapest)");
    }
    add("tunepme", "allow a finer PME mesh whose FFT is faster (default)");
    add("notunepme", "keep the input's own PME mesh");
    if (command == Command::check) {
        add("np", takes<int>("N"), "the number of ranks to plan for (1)");
        return flags;
    }
    add("update", takes<std::string>("auto|cpu|gpu"), "where the state lives (with the forces)");
    add("ntomp", takes<int>("N"), "OpenMP threads for each rank (its share of the cores)");
    add("gpu_id", takes<std::string>("IDS"), "the GPUs that a node's ranks may use, as 01 or 0,1 (all)");
    add("wait", takes<std::string>("auto|sync|poll"), "how the host waits for the GPU");
    add("json", takes<std::string>("FILE"), command == Command::run ? "speed and timings (md.json)" : "the result");
    if (command == Command::energy) return flags;
    add("g", takes<std::string>("FILE"), "the log (md.log)");
    add("e", takes<std::string>("FILE"), "the energies (ener.edr)");
    add("c", takes<std::string>("FILE"), "the final structure (confout.gro)");
    add("x", takes<std::string>("FILE"), "positions every nstxout-compressed steps, as .xtc or .h5md (traj_comp.xtc)");
    add("o", takes<std::string>("FILE"), "what nstxout, nstvout and nstfout ask for (traj.trr)");
    add("confout", "write the final structure (default)");
    add("noconfout", "do not");
    add("resethway", "start the timers afresh half way through");
    add("notimers", "leave out the table of times");
    return flags;
}

bool isFlag(const std::string& word)
{
    return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

/// Boost would take a flag for the value of the one before it, so the words are grouped here.
po::parsed_options groupWords(std::span<const std::string> words, const po::options_description& flags)
{
    po::parsed_options parsed(&flags, po::command_line_style::allow_long_disguise);
    for (auto word = words.begin(); word != words.end();) {
        if (!isFlag(*word)) throw InputError(*word, "expected a flag here; -h lists them");
        const std::string name = word->substr(word->starts_with("--") ? 2 : 1);
        const po::option_description* const flag = name.empty() ? nullptr : flags.find_nothrow(name, false);
        if (!flag) throw InputError(*word, "this command has no such flag; -h lists those that it has");
        const auto end = std::find_if(word + 1, words.end(), isFlag);
        const std::vector<std::string> values(word + 1, end);
        const unsigned most = flag->semantic()->max_tokens(), wanted = most > 1 ? 3 : most;
        if (values.size() != wanted) throw InputError(*word, "takes {} value(s), not {}", wanted, values.size());
        if (!flag->semantic()->is_composing() && std::ranges::count(parsed.options, name, &po::option::string_key) > 0)
            throw InputError(*word, "is given twice");
        parsed.options.emplace_back(name, values);
        word = end;
    }
    return parsed;
}

class Given {
public:
    explicit Given(const po::parsed_options& parsed)
    {
        try {
            po::store(parsed, values_);
        } catch (const po::error& error) {
            throw InputError("command line", "{}", error.what());
        }
    }

    bool has(const char* flag) const { return values_.contains(flag); }

    template<class T>
    std::optional<T> get(const char* flag) const
    {
        return has(flag) ? std::optional(values_[flag].as<T>()) : std::nullopt;
    }

    template<class T>
    std::optional<T> within(const char* flag, T least, T most = std::numeric_limits<T>::max()) const
    {
        const std::optional<T> value = get<T>(flag);
        if (value && *value < least)
            throw InputError(std::string("-") + flag, "must be at least {}, not {}", least, *value);
        if (value && *value > most)
            throw InputError(std::string("-") + flag, "must be at most {}, not {}", most, *value);
        return value;
    }

    std::optional<Int3> three(const char* flag) const
    {
        const auto values = get<std::vector<int>>(flag);
        return values ? std::optional(Int3{values->at(0), values->at(1), values->at(2)}) : std::nullopt;
    }

    /// The place of the value among `names`, of which the first is the default.
    int choice(const char* flag, const std::vector<std::string>& names) const
    {
        const std::string value = get<std::string>(flag).value_or(names.front());
        const auto found = std::ranges::find(names, value);
        if (found == names.end())
            throw InputError(std::string("-") + flag, "takes {}, not '{}'", fmt::join(names, ", "), value);
        return int(found - names.begin());
    }

    /// As in mdrun, a name that does not end in one of the flag's extensions gets the first.
    std::filesystem::path file(const char* flag, const char* stem, const std::vector<std::string>& extensions) const
    {
        if (!has(flag)) return get<std::string>("deffnm").value_or(stem) + extensions.front();
        std::filesystem::path name = values_[flag].as<std::string>();
        const std::vector<std::string> otherFormats{".pdb", ".g96", ".tng", ".cpt", ".trr", ".xtc", ".h5md", ".gro"};
        if (std::ranges::count(extensions, name.extension().string()) > 0) return name;
        if (std::ranges::count(otherFormats, name.extension().string()) > 0)
            throw InputError(std::string("-") + flag, "takes a {} file, not {}", fmt::join(extensions, " or "),
                             name.string());
        return name.string() + extensions.front();
    }

private:
    po::variables_map values_;
};

std::vector<int> gpuIdsIn(const std::string& text)
{
    std::vector<std::string> parts;
    if (text.find(',') != std::string::npos)
        boost::split(parts, text, [](char c) { return c == ','; });
    else
        for (const char digit : text) parts.emplace_back(1, digit);
    std::vector<int> ids(parts.size());
    for (std::size_t k = 0; k < parts.size(); k++)
        if (!boost::conversion::try_lexical_convert(parts[k], ids[k]))
            throw InputError("-gpu_id", "takes numbers, as 01 or 0,1, not '{}'", text);
    return ids;
}

HardwareOptions hardwareFrom(const Given& given)
{
    const std::vector<std::string> targets{"auto", "cpu", "gpu"};
    HardwareOptions hardware{.forces = Target(given.choice("nb", targets)),
                             .update = Target(given.choice("update", targets)),
                             .threads = given.within("ntomp", 0, mostThreads).value_or(0),
                             .gpuIds = gpuIdsIn(given.get<std::string>("gpu_id").value_or(""))};
    if (const int wait = given.choice("wait", {"auto", "sync", "poll"}); wait > 0) hardware.wait = WaitPolicy(wait - 1);
    if (hardware.update == Target::gpu || !hardware.gpuIds.empty()) {
        if (hardware.forces == Target::cpu)
            throw InputError("-nb cpu", "leaves no use for -update gpu or -gpu_id; drop one of them");
        hardware.forces = Target::gpu;
    }
    return hardware;
}

std::optional<TextInput> textInputFrom(const Given& given)
{
    const std::array flags{"f", "p", "conf", "n", "r", "t", "I", "maxwarn"};
    const auto* const first = std::ranges::find_if(flags, [&](const char* flag) { return given.has(flag); });
    if (first == flags.end()) return std::nullopt;
    if (given.has("s") || given.has("water"))
        throw InputError(std::string("-") + *first,
                         "is for text input, which replaces -s and -water; give one of them");
    const auto file = [&](const char* flag, const char* extension) -> std::optional<std::filesystem::path> {
        const auto name = given.get<std::string>(flag);
        if (!name || std::filesystem::path(*name).has_extension()) return name;
        return *name + extension;
    };
    const auto coordinates = file("conf", ".gro");
    // With a default, grompp's "-c npt.gro" would run from another structure and write over this one.
    if (!coordinates) throw InputError("-conf", "must name the starting structure; -c is the final one, as in mdrun");
    const auto folders = given.get<std::vector<std::string>>("I").value_or(std::vector<std::string>());
    return TextInput{.mdp = file("f", ".mdp").value_or("grompp.mdp"),
                     .topology = file("p", ".top").value_or("topol.top"),
                     .coordinates = *coordinates,
                     .index = file("n", ".ndx"),
                     .restraints = file("r", ".gro"),
                     .state = file("t", ".cpt"),
                     .includeFolders = {folders.begin(), folders.end()},
                     .allowedWarnings = given.within("maxwarn", 0).value_or(0)};
}

void readFlags(const Given& given, Options& options)
{
    if (given.has("s") && given.has("water")) throw InputError("-water", "replaces -s; give one of them");
    if (options.command == Command::energy && !given.has("json")) throw InputError("halite energy", "needs -json FILE");
    options.input = {given.file("s", "topol", {".tpr"}), textInputFrom(given), given.get<int>("water"),
                     given.three("replicate")};
    options.hardware = hardwareFrom(given);
    options.paths = {.log = given.file("g", "md", {".log"}),
                     .energies = given.file("e", "ener", {".edr"}),
                     .structure = given.file("c", "confout", {".gro"}),
                     .compressedTrajectory = given.file("x", "traj_comp", {".xtc", ".h5md"}),
                     .fullTrajectory = given.file("o", "traj", {".trr"}),
                     .json = given.get<std::string>("json").value_or(given.file("no flag", "md", {".json"}))};
    // mdrun has a value for each of these that means "not given".
    if (const auto steps = given.within<std::int64_t>("nsteps", -2); steps != -2) options.steps = steps;
    if (const auto interval = given.within("nstlist", 0); interval != 0) options.searchInterval = interval;
    if (const auto domains = given.three("dd"); domains != Int3{}) options.domains = domains;
    options.ranksToCheck = given.within("np", 1, mostRanks).value_or(1);
    options.resetHalfway = given.has("resethway");
    options.writeStructure = !given.has("noconfout");
    options.timers = !given.has("notimers");
    options.tunePme = !given.has("notunepme");
}

std::string helpFor(const std::string& command, const po::options_description& flags)
{
    std::string text = fmt::format("halite {} [flags]; the defaults are in brackets\n\n", command);
    for (const auto& flag : flags.options())
        text +=
            fmt::format("  {:24}{}\n", "-" + flag->long_name() + " " + flag->format_parameter(), flag->description());
    return text;
}

} // namespace

Options parseCommandLine(const std::vector<std::string>& words)
{
    const auto asksForHelp = [](const std::string& word) {
        return word == "-h" || word == "--help" || word == "-help";
    };
    if (words.empty()) throw InputError("halite", "needs a command: run, energy or check; -h says more");
    if (asksForHelp(words[0]) || words[0] == "help") return {.command = Command::help, .helpText = usage};
    if (words[0] == "--version" || words[0] == "-version") return {.command = Command::version};

    const std::map<std::string, Command> commands{
        {"run", Command::run}, {"energy", Command::energy}, {"check", Command::check}};
    if (!commands.contains(words[0])) throw InputError(words[0], "is not a command; they are run, energy and check");
    Options options{.command = commands.at(words[0]), .commandLine = fmt::format("halite {}", fmt::join(words, " "))};
    const po::options_description flags = flagsOf(options.command);
    if (std::ranges::any_of(words, asksForHelp))
        return {.command = Command::help, .helpText = helpFor(words[0], flags)};
    readFlags(Given(groupWords(std::span(words).subspan(1), flags)), options);
    return options;
}

} // namespace halite
