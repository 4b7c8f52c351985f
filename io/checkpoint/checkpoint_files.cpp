// The .cpt is renamed last, so it says which state counts, also if the user has put an older one in its place.
#include "io/checkpoint/checkpoint_files.hpp"

#include "io/checkpoint/newer_format.hpp"
#include "io/checkpoint/state_file.hpp"

#include <fmt/ranges.h>

#include <set>

namespace halite {
namespace {

namespace fs = std::filesystem;

fs::path stateOf(fs::path cpt)
{
    return cpt.replace_extension().concat(stateFileEnding);
}

fs::path withSuffix(fs::path cpt, std::string_view suffix)
{
    return cpt.replace_extension().concat(suffix).concat(".cpt");
}

fs::path previousOf(const fs::path& cpt)
{
    return withSuffix(cpt, "_prev");
}

fs::path staged(fs::path path)
{
    return path.concat(".new");
}

/// What it takes to choose between files.
struct Candidate {
    fs::path path;
    std::pair<std::int64_t, int> stepAndPart;
    bool isFromHalite;
};

class Search {
public:
    /// Nothing if it is missing or damaged.
    std::optional<Candidate> examine(const fs::path& path)
    {
        if (!fs::exists(path)) return std::nullopt;
        try {
            const MappedFile file(path);
            if (path.extension() == ".cpt") {
                const Cpt cpt = decodeCpt(file.bytes(), path);
                return Candidate{path, {cpt.frame.step, cpt.part}, cpt.isFromHalite};
            }
            const Checkpoint checkpoint = decodeStateFile(file.bytes(), path);
            return Candidate{path, {checkpoint.state.step, checkpoint.part}, true};
        } catch (const NewerFormat&) {
            throw;
        } catch (const std::exception& error) {
            faults.emplace(error.what());
            return std::nullopt;
        }
    }

    std::optional<Candidate> best(const fs::path& named)
    {
        std::optional<Candidate> cpt = examine(named);
        if (cpt && !cpt->isFromHalite) return cpt;
        // The .cpt has no say once a file is found damaged, or if a kill came before it was renamed.
        const auto counts = [&](const Candidate& state) {
            return !cpt || !faults.empty() || fs::exists(staged(named)) || state.stepAndPart == cpt->stepAndPart;
        };
        for (const fs::path& path : {stateOf(named), stateOf(previousOf(named))})
            if (auto state = examine(path); state && counts(*state)) return state;
        return cpt ? cpt : examine(previousOf(named));
    }

    std::set<std::string> faults;
};

void renameOver(const fs::path& from, const fs::path& to)
{
    if (std::rename(from.c_str(), to.c_str()) != 0)
        throw RunError("{}: cannot rename it to {}: {}", from.string(), to.string(), latestSystemError());
}

} // namespace

Checkpoint decodeCheckpoint(std::span<const std::byte> bytes, const std::string& origin)
{
    return isStateFile(bytes) ? decodeStateFile(bytes, origin) : fromCpt(decodeCpt(bytes, origin));
}

std::optional<fs::path> findCheckpoint(const fs::path& named, std::vector<std::string>& notes)
{
    Search search;
    std::optional<Candidate> found;
    fs::path cpt = named;
    if (named.string().ends_with(stateFileEnding)) {
        found = search.examine(named);
        cpt.replace_extension().replace_extension(".cpt");
    }
    // A .cpt that is missing was removed by the user, unless a kill came between two renames.
    if (!found && (fs::exists(cpt) || fs::exists(staged(cpt)) || !search.faults.empty())) found = search.best(cpt);
    if (!found && !search.faults.empty())
        throw InputError(named.string(), "no checkpoint of this run can be used: {}", fmt::join(search.faults, "; "));
    if (!found) {
        notes.push_back(fmt::format("There is no {}, so the run starts afresh.", named.string()));
        return std::nullopt;
    }
    for (const std::string& fault : search.faults)
        notes.push_back(fmt::format("Warning: {}. Falling back to {}.", fault, found->path.string()));
    if (found->isFromHalite && found->path.extension() == ".cpt")
        notes.push_back(fmt::format("No {} goes with {}, so the run goes on within rounding, and not exactly.",
                                    stateOf(found->path).string(), found->path.string()));
    return found->path;
}

CheckpointWriter::CheckpointWriter(fs::path cpt, bool keepsAll)
    : cpt_(std::move(cpt)), lockFile_(fs::path(cpt_).concat(".lock")), keepsAll_(keepsAll), lock_(lockFile_)
{
}

CheckpointWriter::~CheckpointWriter()
{
    std::remove(lockFile_.c_str());
}

std::vector<fs::path> CheckpointWriter::files() const
{
    // In this order, a kill leaves no older checkpoint to be taken for the latest.
    return {staged(cpt_), cpt_, stateOf(cpt_), previousOf(cpt_), stateOf(previousOf(cpt_))};
}

void CheckpointWriter::write(Checkpoint checkpoint, const Settings& settings) const
{
    const fs::path state = stateOf(cpt_), numbered = withSuffix(cpt_, fmt::format("_step{}", checkpoint.state.step));
    try {
        writeStateFile(staged(state), checkpoint);
        writeCpt(staged(cpt_), toCpt(std::move(checkpoint), settings));
        for (const fs::path& path : {cpt_, state}) syncToDisk(staged(path));
    } catch (const RunError&) {
        for (const fs::path& path : {cpt_, state}) std::remove(staged(path).c_str());
        throw;
    }
    for (const auto& [path, previous] : {std::pair(state, stateOf(previousOf(cpt_))), {cpt_, previousOf(cpt_)}}) {
        if (fs::exists(path)) renameOver(path, previous);
        renameOver(staged(path), path);
    }
    syncToDisk(fs::absolute(cpt_).parent_path());
    if (!keepsAll_) return;
    fs::copy_file(state, stateOf(numbered), fs::copy_options::overwrite_existing);
    fs::copy_file(cpt_, numbered, fs::copy_options::overwrite_existing);
}

} // namespace halite
