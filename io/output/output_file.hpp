// A file that is written from start to end, with every failure reported.
#pragma once

#include "io/output/file_mark.hpp"

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace halite {

/// Each operation throws RunError, naming the file and the cause. Writes are buffered until flush() or sync(), so end
/// with one of them.
class OutputFile {
public:
    /// Creates the file or empties it, unless it has been cut back to the mark `kept` and goes on from there.
    explicit OutputFile(std::filesystem::path path, const FileMark* kept = nullptr);

    void write(std::string_view text);
    void write(std::span<const std::byte> bytes);
    /// Hands all that was written to the operating system, where it outlives the process.
    void flush();
    /// Brings it to the disk, and checks that the file has all of it. NFS and quotas may report a failure only now.
    void sync();
    /// Syncs the file, and describes it. There is no mark for a device, such as /dev/null.
    std::optional<FileMark> mark();
    /// As OpenFile::restore(). Throws if another program has cut the file or added to it.
    std::optional<std::string> restore();
    /// From here on other programs may add to the file, as a job script may to a log.
    void allowOtherWriters() { allowsOtherWriters_ = true; }

    const std::filesystem::path& path() const { return file_.path(); }

private:
    void checkSize();

    OpenFile file_;
    std::vector<std::byte> buffer_;
    std::int64_t size_; ///< the size that the file should have
    bool allowsOtherWriters_ = false;
};

} // namespace halite
