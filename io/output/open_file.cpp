#include "io/output/open_file.hpp"

#include "core/base/error.hpp"
#include "io/output/backup.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace halite {
namespace {

namespace fs = std::filesystem;

bool namesDevice(const fs::path& path)
{
    std::error_code ignored; // opening the file gives the better message
    return fs::is_other(path, ignored);
}

} // namespace

// A writer that had a pipe open for reading too would never learn that its reader has gone.
OpenFile::OpenFile(fs::path path, int flags)
    : path_(std::move(path)), flags_(flags), isDevice_(namesDevice(path_)),
      descriptor_(path_, isDevice_ && (flags & O_ACCMODE) == O_RDWR ? O_WRONLY : flags)
{
    if (!descriptor_) fail((flags & O_TRUNC) != 0 ? "create" : "open");
}

std::int64_t OpenFile::size() const
{
    struct stat status{};
    if (fstat(descriptor_.get(), &status) != 0) fail("examine");
    return status.st_size;
}

std::vector<std::byte> OpenFile::read(ByteRange range) const
{
    std::vector<std::byte> bytes(range.end - range.begin);
    for (std::int64_t done = 0; done < std::ssize(bytes);) {
        const ssize_t count = pread(descriptor_.get(), &bytes[done], bytes.size() - done, range.begin + done);
        if (count < 0) fail("read");
        if (count == 0) failAsChanged(fmt::format("it ends before byte {}", range.end));
        done += count;
    }
    return bytes;
}

void OpenFile::write(std::span<const std::byte> bytes) const
{
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_.get(), bytes.data(), bytes.size());
        if (count < 0) fail("write");
        bytes = bytes.subspan(count);
    }
}

void OpenFile::sync() const
{
    if (!descriptor_.sync()) fail("write");
}

std::optional<std::string> OpenFile::restore()
{
    if (isDevice_ || descriptor_.isAt(path_)) return std::nullopt;
    const char* const mishap = fs::exists(path_) ? "replaced" : "removed or renamed";
    const fs::path copy = fs::path(path_).concat(".new");
    std::error_code error;
    fs::create_directories(path_.parent_path(), error); // if this fails, so does the copy
    fs::copy_file(fmt::format("/proc/self/fd/{}", descriptor_.get()), copy, fs::copy_options::overwrite_existing,
                  error);
    if (error) {
        unlink(copy.c_str());
        throw RunError("{}: was {} during the run, and cannot be put back: {}", path_.string(), mishap,
                       error.message());
    }
    OpenFile restored(copy, flags_ & ~(O_CREAT | O_TRUNC));
    restored.sync();
    const std::optional<fs::path> backup = backUp(path_);
    renameOver(copy, path_);
    descriptor_ = std::move(restored.descriptor_);
    return fmt::format("Warning: {} was {} during the run. It has been put back, whole{}.", path_.string(), mishap,
                       backup ? fmt::format(", and what took its place is now {}", backup->string()) : "");
}

void OpenFile::failAsChanged(std::string_view evidence) const
{
    throw RunError("{}: another program has changed the file during the run: {}. Go on from the last checkpoint with "
                   "-cpi, and with -noappend if the file no longer fits it",
                   path_.string(), evidence);
}

void OpenFile::expectSize(std::int64_t written) const
{
    if (const std::int64_t found = size(); !isDevice_ && found != written)
        failAsChanged(fmt::format("it has {} bytes, and {} were written", found, written));
}

void OpenFile::fail(std::string_view action) const
{
    throw RunError("{}: cannot {} the file: {}", path_.string(), action, latestSystemError());
}

void syncToDisk(const fs::path& path)
{
    if (!namesDevice(path)) OpenFile(path, O_RDONLY).sync();
}

void syncFolderOf(const fs::path& path)
{
    syncToDisk(path.has_parent_path() ? path.parent_path() : ".");
}

void renameOver(const fs::path& from, const fs::path& to)
{
    if (std::rename(from.c_str(), to.c_str()) != 0)
        throw RunError("{}: cannot rename it to {}: {}", from.string(), to.string(), latestSystemError());
}

} // namespace halite
