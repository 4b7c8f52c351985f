#include "io/output/output_file.hpp"

#include <utility>

namespace halite {
namespace {

constexpr std::size_t bufferBytes = 1 << 16;

} // namespace

// With O_APPEND a file that another program cuts stays too short, which shows. Without, zeros would fill the gap.
OutputFile::OutputFile(std::filesystem::path path, const FileMark* kept)
    : file_(std::move(path), O_RDWR | O_APPEND | (kept ? 0 : O_CREAT | O_TRUNC)), size_(kept ? kept->size : 0)
{
}

void OutputFile::write(std::string_view text)
{
    write(std::as_bytes(std::span(text)));
}

void OutputFile::write(std::span<const std::byte> bytes)
{
    if (buffer_.size() + bytes.size() <= bufferBytes) {
        buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
        return;
    }
    flush();
    file_.write(bytes);
    size_ += std::ssize(bytes);
}

void OutputFile::flush()
{
    // The buffer is emptied first, so that a write that fails half way is not repeated.
    const std::vector<std::byte> bytes = std::exchange(buffer_, {});
    file_.write(bytes);
    size_ += std::ssize(bytes);
}

void OutputFile::sync()
{
    flush();
    file_.sync();
    checkSize();
}

std::optional<FileMark> OutputFile::mark()
{
    sync();
    if (file_.isDevice()) return std::nullopt;
    return markFile(file_, size_);
}

std::optional<std::string> OutputFile::restore()
{
    flush();
    checkSize();
    return file_.restore();
}

void OutputFile::checkSize()
{
    if (allowsOtherWriters_) {
        const std::int64_t found = file_.size();
        if (found >= size_) {
            size_ = found;
            return;
        }
    }
    file_.expectSize(size_);
}

} // namespace halite
