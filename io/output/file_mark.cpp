#include "io/output/file_mark.hpp"

#include "core/error.hpp"
#include "io/file_access.hpp"

#include <md5.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace halite {
namespace {

namespace fs = std::filesystem;

/// Calls use(offset, bytes) for each part that the mark has saved.
template<class Use>
void forEachSaved(const FileMark& mark, const Use& use)
{
    std::span<const std::byte> rest = mark.saved;
    for (const auto [begin, end] : mark.changeable) {
        use(begin, rest.first(end - begin));
        rest = rest.subspan(end - begin);
    }
}

/// Of the file as it would be with the saved parts put back.
Md5 checksumOf(std::span<const std::byte> file, const FileMark& mark)
{
    const std::int64_t first = std::max<std::int64_t>(0, mark.size - FileMark::checkedBytes);
    std::vector<std::byte> tail(file.begin() + first, file.begin() + mark.size);
    forEachSaved(mark, [&](std::int64_t offset, std::span<const std::byte> bytes) {
        const std::int64_t before = std::max<std::int64_t>(0, first - offset);
        if (before < std::ssize(bytes)) std::ranges::copy(bytes.subspan(before), &tail[offset + before - first]);
    });
    return md5Of(tail);
}

} // namespace

Md5 md5Of(std::span<const std::byte> bytes)
{
    MD5_CTX context;
    Md5 digest;
    MD5Init(&context);
    MD5Update(&context, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    MD5Final(digest.data(), &context);
    return digest;
}

void syncToDisk(const fs::path& path)
{
    const Descriptor file(path, O_RDONLY);
    // Some file systems cannot sync a folder.
    if (!file || (fsync(file.get()) != 0 && errno != EINVAL))
        throw RunError("{}: cannot write the file: {}", path.string(), latestSystemError());
}

std::optional<FileMark> markFile(const fs::path& path, std::vector<ByteRange> changeable)
{
    if (fs::is_other(path)) return std::nullopt;
    syncToDisk(path);
    const MappedFile file(path);
    const std::span<const std::byte> bytes = file.bytes();
    FileMark mark{.name = path.filename(), .size = std::ssize(bytes), .changeable = std::move(changeable)};
    for (const auto [begin, end] : mark.changeable)
        mark.saved.insert(mark.saved.end(), bytes.begin() + begin, bytes.begin() + end);
    mark.checksum = checksumOf(bytes, mark);
    return mark;
}

void verify(const fs::path& path, const FileMark& mark)
{
    const auto refuse = [&](std::string_view fault) {
        throw InputError(path.string(), "cannot be appended to, since {}; put it back, or give -noappend", fault);
    };
    if (!fs::exists(path)) refuse("it is missing");
    const MappedFile file(path);
    if (std::ssize(file.bytes()) < mark.size)
        refuse(fmt::format("it has {} bytes, and had {} at the checkpoint", file.bytes().size(), mark.size));
    if (mark.checksum && checksumOf(file.bytes(), mark) != mark.checksum)
        refuse("it has been changed or replaced since the checkpoint");
}

void cutBack(const fs::path& path, const FileMark& mark)
{
    std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
    forEachSaved(mark, [&](std::int64_t offset, std::span<const std::byte> bytes) {
        file.seekp(offset).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    });
    if (!file.flush() || truncate(path.c_str(), mark.size) != 0)
        throw RunError("{}: cannot cut it back to the checkpoint: {}", path.string(), latestSystemError());
}

} // namespace halite
