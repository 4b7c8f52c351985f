#include "io/output/output_file.hpp"

#include "core/error.hpp"

#include <utility>

namespace halite {

OutputFile::OutputFile(std::filesystem::path path, const FileMark* kept)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), kept ? "ab" : "wb"))
{
    if (!file_) fail(kept ? "open" : "create");
}

void OutputFile::write(std::string_view text)
{
    write(std::as_bytes(std::span(text)));
}

void OutputFile::write(std::span<const std::byte> bytes)
{
    if (bytes.empty()) return; // fwrite takes no null pointer, and an empty span may hold one
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail("write");
}

void OutputFile::flush()
{
    if (std::fflush(file_.get()) != 0) fail("write");
}

std::optional<FileMark> OutputFile::mark()
{
    flush();
    return markFile(path_);
}

void OutputFile::fail(std::string_view action) const
{
    throw RunError("{}: cannot {} the file: {}", path_.string(), action, latestSystemError());
}

} // namespace halite
