#include "app/start.hpp"

#include "app/from_root.hpp"
#include "core/base/error.hpp"
#include "io/checkpoint/checkpoint_files.hpp"
#include "io/checkpoint/checkpoint_search.hpp"
#include "io/file_access.hpp"

#include <algorithm>

namespace halite {
namespace {

namespace fs = std::filesystem;

OutputPaths inPart(OutputPaths paths, int part)
{
    for (fs::path* path :
         {&paths.log, &paths.energies, &paths.structure, &paths.compressedTrajectory, &paths.fullTrajectory})
        path->replace_extension(fmt::format("part{:04}{}", part, path->extension().string()));
    return paths;
}

/// The number in the log's name need not be the checkpoint's, since simulation-part sets only the latter.
bool isInParts(const Checkpoint& checkpoint, const OutputPaths& paths)
{
    if (checkpoint.outputs.marks.empty()) return false;
    const fs::path log = checkpoint.outputs.marks.front().name;
    const std::string suffix = log.stem().extension();
    constexpr std::string_view word = ".part";
    return log != paths.log.filename() && suffix.starts_with(word) && suffix.size() >= word.size() + 4 &&
           suffix.find_first_not_of("0123456789", word.size()) == std::string::npos;
}

void countSteps(const Options& options, const Start& start, Model& model)
{
    Settings& settings = model.settings;
    const std::int64_t step = start.checkpoint ? start.checkpoint->state.step : settings.firstStep;
    const std::int64_t done = step - settings.firstStep;
    if (settings.steps < 0) return;
    if (options.steps)
        settings.steps = start.chain.stepsOfFirstJob(
            std::min(settings.steps, std::numeric_limits<std::int64_t>::max() - step) + done);
    if (done > settings.steps)
        throw InputError(start.origin, "is at step {}, and {} ends at step {}; extend that with gmx convert-tpr", step,
                         model.origin, settings.firstStep + settings.steps);
}

void continueFrom(const FoundCheckpoint& found, const Options& options, const Model& model, Start& start)
{
    start.origin = found.path;
    const Checkpoint& checkpoint =
        start.checkpoint.emplace(decodeCheckpoint(MappedFile(found.path).bytes(), start.origin));
    checkFits(checkpoint, model, start.origin);
    const std::optional<bool> append = options.checkpoints.append;
    const bool inParts = isInParts(checkpoint, options.paths);
    if (append == true && inParts)
        throw InputError("-append", "the run of {} has been in parts since -noappend; leave -append out", start.origin);
    start.part = checkpoint.part + 1;
    start.appends = append != false && !inParts;
    if (!start.appends) start.paths = inPart(start.paths, start.part);
    start.notes.push_back(fmt::format("Continuing from {} at step {}, {:g} ps, as part {}.", start.origin,
                                      checkpoint.state.step, checkpoint.time, start.part));
    start.unrelated = found.unrelated;
    for (const fs::path& path : start.unrelated)
        start.notes.push_back(fmt::format("Note: the run does not descend from {}, which is backed up when the first "
                                          "checkpoint is written.",
                                          path.string()));
}

void startAfresh(const Options& options, const Model& model, Start& start)
{
    const CheckpointOptions& checkpoints = options.checkpoints;
    if (checkpoints.input && checkpoints.append == true && !start.chain.isActive())
        throw InputError("-append", "there is no {}; leave -append out to start afresh", checkpoints.input->string());
    start.part = model.settings.simulationPart;
    if (start.part < 0 || start.part > Cpt::mostParts)
        throw InputError(model.origin, "simulation-part = {} must be between 0 and {}", start.part, Cpt::mostParts);
    // As in mdrun, simulation-part shows in the names from the second job on.
    if (checkpoints.append == false) start.paths = inPart(start.paths, 1);
}

Start startOnRoot(const Options& options, Model& model)
{
    Start start{.paths = options.paths, .notes = options.notes, .chain = JobChain::ofThisFolder()};
    std::optional<FoundCheckpoint> found;
    if (const auto input = start.chain.checkpointToRead(options))
        found = findCheckpoint({*input, options.paths.checkpoint, options.paths.log.parent_path()}, start.notes);
    if (found)
        continueFrom(*found, options, model, start);
    else
        startAfresh(options, model, start);
    countSteps(options, start, model);
    return start;
}

} // namespace

Start findStart(const Options& options, Model& model, const Communicator& ranks)
{
    Start start;
    ranks.onRoot([&] { start = startOnRoot(options, model); });
    model.settings.steps = ranks.sum(ranks.isRoot() ? model.settings.steps : 0);
    if (ranks.sum(std::int64_t(start.checkpoint.has_value())) == 0) return start;
    copyFromRoot((start.checkpoint ? *start.checkpoint : start.checkpoint.emplace()).state, ranks);
    return start;
}

} // namespace halite
