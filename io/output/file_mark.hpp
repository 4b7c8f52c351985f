// How far an output had come at a checkpoint, and the way back to there.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace halite {

using Md5 = std::array<std::uint8_t, 16>;

Md5 md5Of(std::span<const std::byte> bytes);

struct ByteRange {
    std::int64_t begin = 0, end = 0;
};

struct FileMark {
    /// As in GROMACS's checkpoints, the checksum is of this many bytes at most, the last of the file.
    static constexpr std::int64_t checkedBytes = 1 << 20;

    std::string name; ///< without the folder, so that a run can be moved
    std::int64_t size = 0;
    std::optional<Md5> checksum;
    /// The parts that later writing may change in place, in order, and what they held. Only HDF5 files have any.
    std::vector<ByteRange> changeable;
    std::vector<std::byte> saved;
};

/// Waits until a file or a folder is on the disk. Throws RunError.
void syncToDisk(const std::filesystem::path& path);

/// Syncs a file that has been flushed, and describes it. There is no mark for a device, such as /dev/null.
std::optional<FileMark> markFile(const std::filesystem::path& path, std::vector<ByteRange> changeable = {});

/// Throws InputError unless cutBack() would give the file that was marked.
void verify(const std::filesystem::path& path, const FileMark& mark);
void cutBack(const std::filesystem::path& path, const FileMark& mark);

} // namespace halite
