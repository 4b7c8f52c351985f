// Which of the checkpoint files on the disk a run goes on from.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace halite {

struct CheckpointQuery {
    std::filesystem::path input, output; ///< -cpi and -cpo
    std::filesystem::path logFolder;
};

struct FoundCheckpoint {
    std::filesystem::path path;
    /// The files that the run's own checkpoints would overwrite, and that are neither this one nor its forerunners.
    std::vector<std::filesystem::path> unrelated;
};

/// Returns nothing if the run starts afresh. Messages about the choice are added to `notes`. Throws InputError if
/// there are checkpoints and none is sound.
std::optional<FoundCheckpoint> findCheckpoint(const CheckpointQuery& query, std::vector<std::string>& notes);

} // namespace halite
