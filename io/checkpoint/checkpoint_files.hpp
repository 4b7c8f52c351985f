// A checkpoint on the disk: NAME.cpt and NAME.state.h5, with the pair before them as NAME_prev.*.
#pragma once

#include "io/checkpoint/checkpoint.hpp"
#include "io/file_access.hpp"

namespace halite {

inline constexpr std::string_view stateFileEnding = ".state.h5";

/// Decodes a state file or a .cpt, for a run to continue from. Throws, naming `origin`, also for a .cpt of md-vv.
Checkpoint decodeCheckpoint(std::span<const std::byte> bytes, const std::string& origin);

struct CheckpointNames {
    /// `named` is the .cpt or its state file.
    explicit CheckpointNames(const std::filesystem::path& named);

    std::filesystem::path cpt, state, previousCpt, previousState;
    std::filesystem::path stagedCpt, stagedState; ///< while they are written
};

/// What the checkpoints of one job have in common.
struct CheckpointContext {
    InputRecord record;
    /// As the flags name them, with the log first. mdrun wants to find these very names in a .cpt.
    std::vector<std::filesystem::path> outputs;
    /// Files under the checkpoints' names that are damaged, or that this job does not descend from.
    std::vector<std::filesystem::path> unrelated;
};

/// Writes the checkpoints of one run, and holds a lock that keeps other runs from writing them.
class CheckpointWriter {
public:
    /// If `keepsAll`, each pair is copied to NAME_stepN.* too.
    CheckpointWriter(const std::filesystem::path& cpt, bool keepsAll);

    void setContext(CheckpointContext context) { context_ = std::move(context); }

    /// The files that calls of write() will replace.
    std::vector<std::filesystem::path> files() const;

    /// Wherever this fails or is killed, findCheckpoint() finds the new checkpoint or the one before. Throws RunError.
    /// The first call backs up the context's unrelated files.
    void write(Checkpoint checkpoint, const Settings& settings) const;

private:
    void stage(Checkpoint checkpoint, const Settings& settings) const;
    void nameOutputs(Cpt& cpt) const;

    CheckpointNames names_;
    bool keepsAll_;
    CheckpointContext context_;
    mutable bool hasWritten_ = false;
    mutable LockFile lock_;
};

} // namespace halite
