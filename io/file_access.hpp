// Owners of what the operating system hands out for a file.
#pragma once

#include <fcntl.h>

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>
#include <utility>

namespace halite {

class Descriptor {
public:
    /// `flags` are those of open(). If that fails, this is false and errno says why.
    Descriptor(const std::filesystem::path& path, int flags);
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    ~Descriptor();

    explicit operator bool() const { return number_ >= 0; }
    int get() const { return number_; }

private:
    int number_;
};

/// A file to read, of any size: only the parts that are touched take memory.
class MappedFile {
public:
    /// Throws InputError.
    explicit MappedFile(const std::filesystem::path& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::span<const std::byte> bytes() const { return bytes_; }
    std::string_view text() const { return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()}; }

private:
    std::span<std::byte> bytes_;
};

/// Keeps other runs, mdrun's too, from a file until it goes or the process ends. Readers are not kept out.
class FileLock {
public:
    /// Creates the file if it is missing. Throws InputError if another run has it, or it cannot be written.
    /// A file system that has no locks is taken to have granted this one.
    explicit FileLock(const std::filesystem::path& path);

private:
    Descriptor file_;
};

} // namespace halite
