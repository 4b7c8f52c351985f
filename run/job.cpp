#include "run/job.hpp"

#include "core/base/error.hpp"
#include "io/checkpoint/checkpoint_files.hpp"
#include "io/output/dhdl_layout.hpp"
#include "methods/plumed/plumed.hpp"
#include "run/files/frame_imaging.hpp"
#include "run/files/output_claim.hpp"
#include "run/input/from_root.hpp"
#include "run/input/load_system.hpp"
#include "run/layout_warnings.hpp"
#include "run/loops/loops.hpp"
#include "run/planning.hpp"
#include "run/replicas/agreed_start.hpp"
#include "run/replicas/lockstep.hpp"
#include "run/replicas/replica_exchange.hpp"
#include "run/restart/appendable.hpp"
#include "run/restart/input_record.hpp"

#include <future>

namespace halite {
namespace {

namespace fs = std::filesystem;

/// Compares the input with the one that the start's checkpoint came from, and prepares what the next ones record.
void linkCheckpoints(const Job& job, const System& system, Start& start, CheckpointWriter& checkpoints)
{
    InputRecord record = recordOf(system, job.methods);
    checkAppendable(start, system, record);
    if (start.checkpoint)
        std::ranges::copy(describeChanges(start.checkpoint->record, record, start.origin, start.checkpoint->state.step),
                          std::back_inserter(start.notes));
    checkpoints.setContext({std::move(record), job.options.paths.growing(), start.unrelated});
}

/// Leaves out the outputs that none of the methods writes, with a note on each.
RunOptions withoutUnusedOutputs(RunOptions options, const Settings& settings, const Methods& methods)
{
    auto unused = std::exchange(options.paths.ofMethods, {});
    const auto use = [&](const std::string& name, bool isUsual) {
        if (isUsual) unused.try_emplace(name, options.paths.usualOfMethods.at(name));
        options.paths.ofMethods.insert(unused.extract(name));
    };
    if (hasDhdlFile(settings)) use(dhdlOutput, true);
    for (const auto& method : methods)
        for (const MethodOutput& output : method->outputs()) use(output.name, output.isUsual);
    for (const auto& [name, path] : unused)
        options.notes.push_back(fmt::format("Note: -{} ignored, since nothing in the input writes that file.", name));
    return options;
}

/// Does `work`, whose errors then show paths as the user named them.
void withPathsAsNamed(const RunFolder& folder, const auto& work)
{
    try {
        work();
    } catch (const SharedError& error) {
        throw SharedError(folder.asNamed(error.what()));
    }
}

System loadInput(const RunOptions& options, const Communicator& ranks)
{
    System system;
    withPathsAsNamed(options.input.folder.value_or(options.folder),
                     [&] { system = loadSystem(options, ranks, {.hashesFiles = true}); });
    return system;
}

void planAndRun(const Job& job, System system, Ladder* ladder)
{
    const RunOptions& options = job.options;
    const Communicator& ranks = job.ranks;
    if (options.rerun) {
        rerun(job, options.folder.resolve(*options.rerun), std::move(system));
        return;
    }
    const RunPlan plan = planTogether(planRun, system, planRequestFor(options, job.placement, ranks), ranks);
    std::optional<ReplicaExchange> exchange;
    if (ladder && options.exchange.interval > 0) exchange.emplace(*ladder, job, system);
    const bool minimises = system.model.settings.minimises();
    std::unique_ptr<CheckpointWriter> checkpoints; // locks them before any is read, as another run may be writing
    std::shared_ptr<const FrameImaging> imaging;
    ranks.onRoot([&] {
        imaging = frameImagingFor(options, system);
        const OutputPaths paths = options.paths.resolvedIn(options.folder);
        checkWritable(paths);
        if (!minimises)
            checkpoints = std::make_unique<CheckpointWriter>(paths.checkpoint, options.checkpoints.keepsAll);
    });
    const AgreedStart agreed = ladder ? agreeOnStart(*ladder, options, system.model.settings, ranks) : AgreedStart{};
    Start start = findStart(options, system.model, ranks, agreed);
    start.imaging = std::move(imaging);
    std::optional<Lockstep> lockstep;
    if (ladder) lockstep.emplace(*ladder, options, start, system.model.settings, plan.list.searchInterval);
    if (exchange) exchange->begin(start, system.model.settings);
    if (!minimises) ranks.onRoot([&] { linkCheckpoints(job, system, start, *checkpoints); });
    if (minimises)
        minimise(job, system, plan, start);
    else
        simulate(job, std::move(system), plan, std::move(start), checkpoints.get(),
                 {lockstep ? &*lockstep : nullptr, exchange ? &*exchange : nullptr});
}

bool usesSeeds(const Model& model)
{
    const std::vector<ResolvedOption>& options = model.provenance.options;
    return drawsRandomNumbers(model.settings) || !model.settings.awh.isConvolved ||
           std::ranges::count(options, "gen-seed", &ResolvedOption::name) > 0;
}

/// Refuses the flags that do not go with a bias that changes as the run goes.
void checkBiases(const RunOptions& options, const Model& model)
{
    if (!model.settings.awh.isOn() && !options.plumed) return;
    const char* const name = options.plumed ? "-plumed" : "awh = yes";
    if (options.rerun) throw InputError("-rerun", "Halite does not support it with {}", name);
    if (options.exchange.interval > 0) throw InputError("-replex", "Halite does not support it with {}", name);
    if (options.plumed && model.settings.multipleSteps.isOn())
        throw InputError("-plumed", "Halite does not support it with mts = yes");
    if (options.plumed && model.settings.awh.hasWalkers && options.isOneOfMany)
        throw InputError("-plumed", "Halite does not support it with awh-share-multisim");
}

std::unique_ptr<Method> plumedFor(const RunOptions& options, const Model& model)
{
    const fs::path input =
        fs::absolute(options.input.folder.value_or(options.folder).resolve(options.plumed.value_or("")));
    if (!fs::is_regular_file(input)) throw InputError("-plumed", "there is no file {}", input.string());
    return makePlumed(model, {input, fs::absolute(options.folder.resolve(".")), options.helperFolder});
}

/// Without -replex, the runs of one command have a ladder if the first of them shares a bias.
void joinWalkers(const RunOptions& options, const Model& model, const Methods& methods, Ladder* ladder)
{
    if (options.isOneOfMany && model.settings.awh.hasWalkers != (ladder != nullptr))
        throw SharedError("awh-share-multisim must be yes in all runs of one command or in none, and the first of them "
                          "differs from this one or cannot be read");
    if (!ladder) return;
    const Walkers walkers{ladder->names(), std::size_t(ladder->index()),
                          [ladder](std::vector<double> numbers) { return ladder->gather(std::move(numbers)); }};
    for (const auto& method : methods) method->joinWalkers(walkers);
}

/// Whether an earlier job of a chain has brought the run to its end, and with it all that it exchanges with.
bool hasFinished(const RunOptions& options, const Communicator& ranks, Ladder* ladder)
{
    std::array unfinished{double(ranks.isRoot() && !JobChain(options.folder).hasFinished())};
    ranks.sum(unfinished);
    if (ladder) ladder->sum(unfinished);
    return unfinished[0] == 0;
}

} // namespace

void runJob(const RunOptions& options, const Communicator& ranks)
{
    if (!options.rerun || ranks.size() > 1) {
        runJob(options, ranks, settleRanks(options.hardware, ranks));
        return;
    }
    // A rerun is often over in a second. Hashing its trajectory and starting a GPU each take a good part of that.
    std::future<System> system = std::async(std::launch::async, [&] { return loadInput(options, ranks); });
    const Placement placement = settleRanks(options.hardware, ranks);
    if (!hasFinished(options, ranks, nullptr)) runJob(options, system.get(), ranks, placement);
}

void runJob(const RunOptions& options, const Communicator& ranks, const Placement& placement, Ladder* ladder)
{
    if (!hasFinished(options, ranks, ladder)) runJob(options, loadInput(options, ranks), ranks, placement, ladder);
}

void runJob(const RunOptions& options, System system, const Communicator& ranks, const Placement& placement,
            Ladder* ladder)
{
    Methods methods = loadMethods(system.model, ranks);
    ranks.together([&] { checkBiases(options, system.model); });
    if (options.plumed) ranks.together([&] { methods.push_back(plumedFor(options, system.model)); });
    if (options.exchange.interval == 0) joinWalkers(options, system.model, methods, ladder);
    RunOptions used = withoutUnusedOutputs(options, system.model.settings, methods);
    if (options.input.seedIndex > 0 && !options.input.lambdaState && options.exchange.interval == 0 &&
        !usesSeeds(system.model))
        used.notes.emplace_back("Warning: the input draws no random numbers, so all of -replicas are the same run. "
                                "Use gen-vel with text input, or sd, V-rescale or C-rescale.");
    if (!placement.whyNotPinned.empty())
        used.notes.push_back(fmt::format("Note: threads are not pinned, since {}.", placement.whyNotPinned));
    std::ranges::copy(layoutWarnings(placement, system.model.topology.atomCount()), std::back_inserter(used.notes));
    withPathsAsNamed(options.folder, [&] { planAndRun({used, ranks, placement, methods}, std::move(system), ladder); });
}

} // namespace halite
