#include "app/commands.hpp"

#include "app/appendable.hpp"
#include "app/from_root.hpp"
#include "app/input_record.hpp"
#include "app/output_claim.hpp"
#include "app/terminal.hpp"
#include "core/base/error.hpp"
#include "io/checkpoint/checkpoint_files.hpp"

#include <set>

namespace halite {
namespace {

namespace fs = std::filesystem;

/// Compares the input with the one that the start's checkpoint came from, and prepares what the next ones record.
void linkCheckpoints(const OutputPaths& paths, const System& system, Start& start, CheckpointWriter& checkpoints)
{
    InputRecord record = recordOf(system);
    checkAppendable(start, system, record);
    if (start.checkpoint)
        std::ranges::copy(describeChanges(start.checkpoint->record, record, start.origin, start.checkpoint->state.step),
                          std::back_inserter(start.notes));
    checkpoints.setContext({std::move(record),
                            {paths.log, paths.energies, paths.compressedTrajectory, paths.fullTrajectory},
                            start.unrelated});
}

void runOne(const Options& options, const Communicator& ranks, const Placement& placement)
{
    if (ranks.sum(std::int64_t(ranks.isRoot() && JobChain::ofThisFolder().hasFinished())) > 0) return;
    System system = loadSystem(options, ranks);
    if (options.rerun) {
        rerun(options, *options.rerun, ranks, placement, std::move(system));
        return;
    }
    // From the input alone, so that every job of a run has the same plan.
    const RunPlan plan = planTogether(planRun, system,
                                      {.ranks = ranks.size(),
                                       .onGpu = placement.onGpu,
                                       .searchInterval = options.searchInterval,
                                       .domains = options.domains,
                                       .bondedDistance = options.bondedDistance,
                                       .tunePme = options.tunePme,
                                       .reproducible = options.reproducible,
                                       .balancesLoad = options.balancesLoad,
                                       .hasOnlyPeers = placement.hasOnlyPeers()},
                                      ranks);
    const bool minimises = system.model.settings.integrator == IntegratorKind::steepestDescent;
    std::unique_ptr<CheckpointWriter> checkpoints; // before any is read, as another run may still be writing them
    ranks.onRoot([&] {
        checkWritable(options.paths);
        if (!minimises)
            checkpoints = std::make_unique<CheckpointWriter>(options.paths.checkpoint, options.checkpoints.keepsAll);
    });
    Start start = findStart(options, system.model, ranks);
    if (!minimises) ranks.onRoot([&] { linkCheckpoints(options.paths, system, start, *checkpoints); });
    if (minimises)
        minimise(options, ranks, placement, system, plan, start);
    else
        simulate(options, ranks, placement, std::move(system), plan, std::move(start), checkpoints.get());
}

void enterOwnFolder(const std::vector<std::string>& folders, const Communicator& world)
{
    if (world.size() % folders.size() != 0)
        throw InputError("-multidir", "{} folders cannot share {} rank(s) equally; start a multiple of {}",
                         folders.size(), world.size(), folders.size());
    std::set<fs::path> seen;
    for (const std::string& folder : folders) {
        if (!fs::is_directory(folder)) throw InputError("-multidir", "{} is no folder", folder);
        if (!seen.insert(fs::canonical(folder)).second) throw InputError("-multidir", "names {} twice", folder);
    }
    fs::current_path(folders[world.rank() / (world.size() / folders.size())]);
}

/// The runs share the hardware and nothing else: one that fails leaves the others to go on.
void runInFolders(const Options& options, const Communicator& world)
{
    world.together([&] { enterOwnFolder(options.folders, world); });
    Placement placement = settleRanks(options.hardware, world);
    const int share = world.size() / int(options.folders.size()), own = world.rank() / share;
    placement.ranks = {placement.ranks.begin() + own * share, placement.ranks.begin() + (own + 1) * share};
    const Communicator ranks = world.split(own);
    terminal::nameFolder(options.folders[own]);
    std::int64_t failures = 0;
    try {
        runOne(options, ranks, placement);
    } catch (const SharedError& error) {
        if (ranks.isRoot()) {
            fmt::print(stderr, "Error in {}: {}\n", options.folders[own], error.what());
            failures = 1;
        }
    }
    failures = world.sum(failures);
    if (failures > 0) throw SharedError(fmt::format("{} of the {} runs failed", failures, options.folders.size()));
}

} // namespace

void runCommand(const Options& options, const Communicator& ranks)
{
    if (options.folders.empty())
        runOne(options, ranks, settleRanks(options.hardware, ranks));
    else
        runInFolders(options, ranks);
}

} // namespace halite
