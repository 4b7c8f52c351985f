// Reads what XdrEncoder writes, and never past the end.
#pragma once

#include "core/base/box.hpp"
#include "core/base/error.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace halite {

/// A file ends within a record, as after a kill.
class CutShort : public InputError {
public:
    using InputError::InputError;
};

/// A count is checked against the bytes that are left before anything is allocated for it.
class XdrDecoder {
public:
    /// The decoder is a view of `bytes`. `origin` names them in messages.
    XdrDecoder(std::span<const std::byte> bytes, std::string origin) : bytes_(bytes), origin_(std::move(origin)) {}

    bool atEnd() const { return offset_ == bytes_.size(); }

    std::int32_t getInt32() { return std::int32_t(getWord()); }
    std::int64_t getInt64()
    {
        const std::uint64_t high = getWord();
        return std::int64_t(high << 32 | getWord());
    }
    /// A float or a double, by its size in bytes. It is finite, also once it is rounded to float.
    double getReal(int size);
    /// Also skips the padding after the bytes.
    std::span<const std::byte> getBytes(std::int64_t count, int sizeOfEach = 1);
    std::string getString();

    std::vector<double> getReals(std::int64_t count, int realSize);
    std::vector<Vec3> getVectors(std::int64_t count, int realSize);
    Box getBox(int realSize);

    template<class... Args>
    [[noreturn]] void damaged(fmt::format_string<Args...> fault, Args&&... args) const
    {
        throw InputError(origin_, "the file is damaged near byte {}: {}", offset_,
                         fmt::format(fault, std::forward<Args>(args)...));
    }
    const std::string& origin() const { return origin_; }

private:
    void expect(std::int64_t count, int sizeOfEach) const;
    std::uint32_t getWord();
    Vec3d getVector(int realSize) { return {getReal(realSize), getReal(realSize), getReal(realSize)}; }

    std::span<const std::byte> bytes_;
    std::size_t offset_ = 0;
    std::string origin_;
};

} // namespace halite
