#include "io/output/file_mark.hpp"

#include "core/base/error.hpp"

#include <fmt/ranges.h>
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

/// The checksum that the file would have with the saved parts put back.
Md5 checksumOf(const OpenFile& file, const FileMark& mark)
{
    const std::int64_t first = std::max<std::int64_t>(0, mark.size - FileMark::checkedBytes);
    std::vector<std::byte> tail = file.read({first, mark.size});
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

std::string md5TextOf(std::span<const std::byte> bytes)
{
    return fmt::format("{:02x}", fmt::join(md5Of(bytes), ""));
}

FileMark markFile(const OpenFile& file, std::int64_t size, std::vector<ByteRange> changeable)
{
    FileMark mark{.name = file.path().filename(), .size = size, .changeable = std::move(changeable)};
    for (const ByteRange& range : mark.changeable) std::ranges::copy(file.read(range), std::back_inserter(mark.saved));
    mark.checksum = checksumOf(file, mark);
    return mark;
}

std::optional<std::string> mismatchOf(const fs::path& path, const FileMark& mark)
{
    if (!fs::is_regular_file(path)) return "it is missing";
    const OpenFile file(path, O_RDONLY);
    if (file.size() < mark.size)
        return fmt::format("it has {} bytes, and had {} at the checkpoint", file.size(), mark.size);
    if (mark.checksum && checksumOf(file, mark) != mark.checksum)
        return "it has been changed or replaced since the checkpoint";
    return std::nullopt;
}

void verify(const fs::path& path, const FileMark& mark)
{
    if (const auto mismatch = mismatchOf(path, mark))
        throw InputError(path.string(), "cannot be appended to, since {}; put it back, or give -noappend", *mismatch);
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
