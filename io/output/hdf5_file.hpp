// Writing an HDF5 file, with objects named by their paths in it.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace halite {

/// Owns an HDF5 identifier of any kind.
class Hdf5Handle {
public:
    Hdf5Handle() = default;
    explicit Hdf5Handle(hid_t id) : id_(id) {}
    Hdf5Handle(Hdf5Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    Hdf5Handle& operator=(Hdf5Handle&& other) noexcept
    {
        std::swap(id_, other.id_);
        return *this;
    }
    ~Hdf5Handle()
    {
        if (id_ >= 0) H5Idec_ref(id_);
    }

    hid_t get() const { return id_; }

private:
    hid_t id_ = H5I_INVALID_HID;
};

/// A dataset that grows along its first dimension, one entry at a time.
struct Hdf5Series {
    Hdf5Handle dataset;
    hid_t type = H5I_INVALID_HID; ///< one of the library's native types
    std::vector<hsize_t> extent;  ///< the number of entries, then an entry's shape
};

/// Each operation throws RunError, naming the file and the cause. The destructor cannot, so end with flush().
class Hdf5File {
public:
    /// Creates the file, or empties it. It is not locked, so it can be read while it grows.
    explicit Hdf5File(std::filesystem::path path);

    /// Creates the groups above it too.
    void createGroup(const std::string& name);
    Hdf5Series createSeries(const std::string& name, hid_t type, const std::vector<hsize_t>& entryShape);
    /// Gives an object a second name: a hard link.
    void link(const std::string& object, const std::string& newName);

    void setAttribute(const std::string& object, const char* name, int value);
    void setAttribute(const std::string& object, const char* name, std::span<const int> values);
    /// A fixed-length string, or a list of `copies` of it if that is more than 1.
    void setAttribute(const std::string& object, const char* name, const std::string& text, hsize_t copies = 1);
    void setVariableLengthAttribute(const std::string& object, const char* name, const char* text);

    /// `entry` has the series's type and shape.
    void append(Hdf5Series& series, std::span<const std::byte> entry);
    /// Makes the file complete as the operating system has it.
    void flush();

private:
    void check(std::int64_t status) const;
    Hdf5Handle own(hid_t id) const;
    Hdf5Handle space(std::span<const hsize_t> extent) const;
    Hdf5Handle stringType(std::size_t size) const;
    void writeAttribute(const std::string& object, const char* name, hid_t type, std::span<const hsize_t> extent,
                        const void* data);

    std::filesystem::path path_;
    Hdf5Handle file_;
};

} // namespace halite
