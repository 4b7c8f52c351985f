#include "app/output_claim.hpp"

#include "core/error.hpp"
#include "io/output/backup.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

namespace halite {
namespace {

namespace fs = std::filesystem;

fs::path outputFor(const FileMark& mark, const OutputPaths& paths)
{
    for (const fs::path& path : {paths.log, paths.energies, paths.compressedTrajectory, paths.fullTrajectory})
        if (path.filename() == mark.name) return path;
    throw InputError(mark.name, "was an output before the checkpoint, and is none now; name the outputs as before, or "
                                "give -noappend");
}

} // namespace

void checkWritable(const OutputPaths& paths)
{
    std::set<fs::path> seen;
    for (const fs::path& path : {paths.log, paths.energies, paths.structure, paths.compressedTrajectory,
                                 paths.fullTrajectory, paths.json, paths.checkpoint}) {
        const fs::path absolute = fs::absolute(path).lexically_normal();
        if (fs::is_directory(absolute)) throw InputError(path.string(), "is a folder; name a file");
        if (!fs::is_other(absolute) && access(absolute.parent_path().c_str(), W_OK) != 0)
            throw InputError(path.string(), "cannot be written: {}", latestSystemError());
        if (!seen.insert(absolute).second)
            throw InputError(path.string(), "is named for two outputs; give each its own file");
    }
}

fs::path cleared(const fs::path& path)
{
    if (const auto backup = backUp(path)) fmt::print(stderr, "Backed up {} as {}\n", path.string(), backup->string());
    return path;
}

OutputClaim::OutputClaim(const Start& start, const std::vector<fs::path>& growing)
{
    if (start.checkpoint && start.appends)
        for (const FileMark& mark : start.checkpoint->outputs.marks) kept_[outputFor(mark, start.paths)] = mark;
    const auto lockIfThere = [&](const fs::path& path) {
        if (fs::is_regular_file(path)) locks_.try_emplace(path, path);
    };
    std::ranges::for_each(growing, lockIfThere);
    for (const auto& [path, mark] : kept_) lockIfThere(path), verify(path, mark);

    std::ranges::for_each(start.outdated, cleared);
    for (const auto& [path, mark] : kept_) cutBack(path, mark);
    for (const fs::path& path : growing) {
        if (kept_.contains(path) || fs::is_other(path)) continue;
        cleared(path);
        locks_.erase(path);
        locks_.try_emplace(path, path);
    }
}

const FileMark* OutputClaim::kept(const fs::path& path) const
{
    return kept_.contains(path) ? &kept_.at(path) : nullptr;
}

} // namespace halite
