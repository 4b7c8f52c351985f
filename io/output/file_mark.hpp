// The size and checksum of an output at a checkpoint, and how to cut the file back to that state.
#pragma once

#include "io/output/open_file.hpp"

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
/// The MD5 digest in hexadecimal.
std::string md5TextOf(std::span<const std::byte> bytes);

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

/// Describes the first `size` bytes of an open file. Throws RunError.
FileMark markFile(const OpenFile& file, std::int64_t size, std::vector<ByteRange> changeable = {});

/// Why cutBack() would not give the file that was marked, as in "it is missing", or nothing if it would.
std::optional<std::string> mismatchOf(const std::filesystem::path& path, const FileMark& mark);
/// Throws InputError if there is such a mismatch.
void verify(const std::filesystem::path& path, const FileMark& mark);
void cutBack(const std::filesystem::path& path, const FileMark& mark);

} // namespace halite
