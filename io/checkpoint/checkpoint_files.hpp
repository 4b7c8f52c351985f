// A checkpoint on the disk: NAME.cpt and NAME.state.h5, with the pair before them as NAME_prev.*.
#pragma once

#include "io/checkpoint/checkpoint.hpp"
#include "io/file_access.hpp"

namespace halite {

inline constexpr std::string_view stateFileEnding = ".state.h5";

/// Of either kind. Throws, naming `origin`.
Checkpoint decodeCheckpoint(std::span<const std::byte> bytes, const std::string& origin);

/// The file to go on from, given what the user named, or nothing if the run starts afresh. What the user should know
/// of the choice is added to `notes`. Throws InputError if there are checkpoints and none is sound.
std::optional<std::filesystem::path> findCheckpoint(const std::filesystem::path& named,
                                                    std::vector<std::string>& notes);

/// Writes the checkpoints of one run. No other can while it lives.
class CheckpointWriter {
public:
    /// If `keepsAll`, each pair is copied to NAME_stepN.* too.
    CheckpointWriter(std::filesystem::path cpt, bool keepsAll);
    CheckpointWriter(const CheckpointWriter&) = delete;
    CheckpointWriter& operator=(const CheckpointWriter&) = delete;
    ~CheckpointWriter();

    /// All that write() replaces in time.
    std::vector<std::filesystem::path> files() const;

    /// Wherever this fails or is killed, findCheckpoint() finds the new checkpoint or the one before. Throws RunError.
    void write(Checkpoint checkpoint, const Settings& settings) const;

private:
    std::filesystem::path cpt_, lockFile_;
    bool keepsAll_;
    FileLock lock_;
};

} // namespace halite
