// A file that is written from start to end, with every failure reported.
#pragma once

#include "io/output/file_mark.hpp"

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace halite {

/// Each operation throws RunError, naming the file and the cause. Writes are buffered, and the destructor cannot
/// report a failure, so end with flush().
class OutputFile {
public:
    /// Creates the file or empties it, unless it has been cut back to the mark `kept` and goes on from there.
    explicit OutputFile(std::filesystem::path path, const FileMark* kept = nullptr);

    void write(std::string_view text);
    void write(std::span<const std::byte> bytes);
    /// Hands all that was written to the operating system, where it outlives the process.
    void flush();
    std::optional<FileMark> mark();

    const std::filesystem::path& path() const { return path_; }

private:
    struct Closer {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    [[noreturn]] void fail(std::string_view action) const;

    std::filesystem::path path_;
    std::unique_ptr<std::FILE, Closer> file_;
};

} // namespace halite
