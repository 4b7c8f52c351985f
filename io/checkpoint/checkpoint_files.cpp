#include "io/checkpoint/checkpoint_files.hpp"

#include "core/base/error.hpp"
#include "io/checkpoint/state_file.hpp"
#include "io/output/backup.hpp"

#include <algorithm>

namespace halite {
namespace {

namespace fs = std::filesystem;

/// `named` without the ending of either kind of file.
std::string stemOf(const fs::path& named)
{
    const std::string name = named;
    if (name.ends_with(stateFileEnding)) return name.substr(0, name.size() - stateFileEnding.size());
    return fs::path(named).replace_extension();
}

} // namespace

Checkpoint decodeCheckpoint(std::span<const std::byte> bytes, const std::string& origin)
{
    if (isStateFile(bytes)) return decodeStateFile(bytes, origin);
    Cpt cpt = decodeCpt(bytes, origin);
    if (cpt.canContinue()) return fromCpt(std::move(cpt));
    constexpr const char* advice = "to start a new run from it, give it to -t with text input, or to gmx grompp -t";
    if (cpt.isFromHalite)
        throw InputError(origin,
                         "a run with integrator = md-vv continues only from {}, which is missing, damaged or from "
                         "another step; restore that file or, {}",
                         CheckpointNames(origin).state.string(), advice);
    throw InputError(origin, "is mdrun's checkpoint of a run with {}, which Halite cannot continue; {}",
                     cpt.isVelocityVerlet() ? "integrator = md-vv" : "the modular simulator", advice);
}

CheckpointNames::CheckpointNames(const fs::path& named)
{
    const std::string stem = stemOf(named), ending(stateFileEnding);
    cpt = stem + ".cpt";
    state = stem + ending;
    previousCpt = stem + "_prev.cpt";
    previousState = stem + "_prev" + ending;
    stagedCpt = stem + ".cpt.new";
    stagedState = stem + ending + ".new";
}

CheckpointWriter::CheckpointWriter(const fs::path& cpt, bool keepsAll)
    : names_(cpt), keepsAll_(keepsAll), lock_(cpt.string() + ".lock", cpt.string() + ".lock")
{
}

std::vector<fs::path> CheckpointWriter::files() const
{
    // In this order, a kill leaves no older checkpoint to be taken for the latest.
    return {names_.stagedCpt, names_.cpt, names_.state, names_.previousCpt, names_.previousState};
}

void CheckpointWriter::write(Checkpoint checkpoint, const Settings& settings) const
{
    const CheckpointNames numbered(fmt::format("{}_step{}.cpt", stemOf(names_.cpt), checkpoint.state.step));
    lock_.renew();
    stage(std::move(checkpoint), settings);
    // Not before now: with no .cpt, staged or in place, a kill would let the next job start afresh.
    if (!std::exchange(hasWritten_, true))
        for (const fs::path& path : context_.unrelated) backUp(path);

    const auto replace = [](const fs::path& staged, const fs::path& current, const fs::path& previous) {
        if (fs::exists(current)) renameOver(current, previous);
        renameOver(staged, current);
    };
    replace(names_.stagedState, names_.state, names_.previousState);
    replace(names_.stagedCpt, names_.cpt, names_.previousCpt);
    if (keepsAll_) {
        for (const auto& [path, copy] : {std::pair(names_.state, numbered.state), {names_.cpt, numbered.cpt}}) {
            backUp(copy);
            fs::copy_file(path, copy, fs::copy_options::overwrite_existing);
            syncToDisk(copy);
        }
    }
    syncFolderOf(names_.cpt);
}

void CheckpointWriter::stage(Checkpoint checkpoint, const Settings& settings) const
{
    // After a kill between two renames, the staged .cpt is the only sign that the run has a checkpoint.
    const bool isOnlySign = fs::exists(names_.stagedCpt) && !fs::exists(names_.cpt);
    try {
        checkpoint.record = context_.record;
        writeStateFile(names_.stagedState, checkpoint);
        syncToDisk(names_.stagedState);
        Cpt cpt = toCpt(std::move(checkpoint), settings);
        nameOutputs(cpt);
        writeCpt(names_.stagedCpt, cpt);
    } catch (const RunError&) {
        std::remove(names_.stagedState.c_str());
        if (!isOnlySign) std::remove(names_.stagedCpt.c_str());
        throw;
    }
}

void CheckpointWriter::nameOutputs(Cpt& cpt) const
{
    for (FileMark& mark : cpt.outputs) {
        const auto named =
            std::ranges::find_if(context_.outputs, [&](const fs::path& path) { return path.filename() == mark.name; });
        if (named != context_.outputs.end())
            mark.name = *named;
        else if (!context_.outputs.empty())
            cpt.unnumberedLog = context_.outputs.front();
    }
}

} // namespace halite
