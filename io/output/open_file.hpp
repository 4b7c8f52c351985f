// An output that is held by its descriptor, whatever other programs do to its name.
#pragma once

#include "io/file_access.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace halite {

struct ByteRange {
    std::int64_t begin = 0, end = 0;
};

/// Each operation throws RunError, naming the file and the cause.
class OpenFile {
public:
    /// `flags` are those of open().
    OpenFile(std::filesystem::path path, int flags);

    const std::filesystem::path& path() const { return path_; }
    /// A device or a pipe, such as /dev/null, has no size and cannot be read back.
    bool isDevice() const { return isDevice_; }
    std::int64_t size() const;

    std::vector<std::byte> read(ByteRange range) const;
    void write(std::span<const std::byte> bytes) const;
    /// Waits until the file is on the disk, and reports what closing it would.
    void sync() const;

    /// If the file has been removed, renamed or replaced, this copies it back to its name, backs up what was there,
    /// and goes on with the copy. It then returns a warning for the user.
    std::optional<std::string> restore();

    /// Throws for a file that no longer holds what was written. `evidence` is a clause, as in "it has 10 bytes".
    [[noreturn]] void failAsChanged(std::string_view evidence) const;
    /// Throws that same error unless the file has this size.
    void expectSize(std::int64_t written) const;

private:
    [[noreturn]] void fail(std::string_view action) const;

    std::filesystem::path path_;
    int flags_;
    bool isDevice_;
    Descriptor descriptor_;
};

/// Waits until a file or a folder is on the disk. Throws RunError.
void syncToDisk(const std::filesystem::path& path);
/// Waits until the file's entry in its folder is on the disk. Throws RunError.
void syncFolderOf(const std::filesystem::path& path);

/// Replaces `to` in one step. Throws RunError.
void renameOver(const std::filesystem::path& from, const std::filesystem::path& to);

} // namespace halite
