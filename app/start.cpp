#include "app/start.hpp"

#include "app/from_root.hpp"
#include "core/error.hpp"
#include "io/checkpoint/checkpoint_files.hpp"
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

bool isInParts(const Checkpoint& checkpoint)
{
    return std::ranges::any_of(checkpoint.outputs.marks, [&](const FileMark& mark) {
        return fs::path(mark.name).stem().extension() == fmt::format(".part{:04}", checkpoint.part);
    });
}

void countSteps(const Options& options, std::int64_t step, Model& model, const std::string& origin)
{
    Settings& settings = model.settings;
    const std::int64_t done = step - settings.firstStep;
    if (settings.steps < 0) return;
    if (options.steps)
        settings.steps = std::min(settings.steps, std::numeric_limits<std::int64_t>::max() - step) + done;
    if (done > settings.steps)
        throw InputError(origin, "is at step {}, and {} ends at step {}; extend that with gmx convert-tpr", step,
                         model.origin, settings.firstStep + settings.steps);
}

Start startOnRoot(const Options& options, Model& model)
{
    Start start{.paths = options.paths, .notes = options.notes};
    const auto& [input, minutes, append, keepsAll] = options.checkpoints;
    if (const auto path = input ? findCheckpoint(*input, start.notes) : std::nullopt) {
        const std::string origin = *path;
        const MappedFile file(*path);
        if (file.bytes().empty()) throw InputError(origin, "the file is empty");
        const Checkpoint& checkpoint = start.checkpoint.emplace(decodeCheckpoint(file.bytes(), origin));
        checkFits(checkpoint, model, origin);
        countSteps(options, checkpoint.state.step, model, origin);
        if (append == true && isInParts(checkpoint))
            throw InputError("-append", "the run of {} has been in parts since -noappend; leave -append out", origin);
        start.part = checkpoint.part + 1;
        start.appends = append != false && !isInParts(checkpoint);
        start.notes.push_back(fmt::format("Continuing from {} at step {}, {:g} ps, as part {}.", origin,
                                          checkpoint.state.step, checkpoint.time, start.part));
    } else if (input && append == true) {
        throw InputError("-append", "there is no {}; leave -append out to start afresh", input->string());
    }
    if (start.checkpoint ? !start.appends : append == false) start.paths = inPart(start.paths, start.part);
    return start;
}

} // namespace

Start findStart(const Options& options, Model& model, const Communicator& ranks)
{
    Start start;
    ranks.onRoot([&] { start = startOnRoot(options, model); });
    if (ranks.sum(std::int64_t(start.checkpoint.has_value())) == 0) return start;
    copyFromRoot((start.checkpoint ? *start.checkpoint : start.checkpoint.emplace()).state, ranks);
    model.settings.steps = ranks.sum(ranks.isRoot() ? model.settings.steps : 0);
    return start;
}

} // namespace halite
