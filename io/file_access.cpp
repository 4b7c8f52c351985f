#include "io/file_access.hpp"

#include "core/error.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace halite {

namespace fs = std::filesystem;

Descriptor::Descriptor(const fs::path& path, int flags) : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor::~Descriptor()
{
    if (number_ >= 0) close(number_);
}

MappedFile::MappedFile(const fs::path& path)
{
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) throw InputError(path.string(), "cannot read the file: {}", error.message());
    if (size == 0) return;
    const Descriptor file(path, O_RDONLY);
    void* const start = file ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0) : MAP_FAILED;
    if (start == MAP_FAILED) throw InputError(path.string(), "cannot read the file: {}", latestSystemError());
    bytes_ = {static_cast<std::byte*>(start), size};
}

MappedFile::~MappedFile()
{
    if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

FileLock::FileLock(const fs::path& path) : file_(path, O_RDWR | O_CREAT)
{
    if (!file_) throw InputError(path.string(), "cannot be written: {}", latestSystemError());
    // Unlike F_SETLK's, this lock outlives the closing of the file's other descriptors.
    const flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(file_.get(), F_OFD_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES))
        throw InputError(path.string(), "another run is using this file; wait for it to end, or name other outputs");
}

} // namespace halite
