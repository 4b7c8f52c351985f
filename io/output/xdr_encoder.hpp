// XDR (RFC 4506), the encoding of GROMACS's binary files: big-endian, in units of four bytes.
#pragma once

#include "core/base/box.hpp"
#include "io/output/output_file.hpp"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace halite {

/// Gathers a record in memory.
class XdrEncoder {
public:
    XdrEncoder() = default;
    /// Long arrays of vectors go to the file piece by piece, with all that came before them. bytes() is the rest.
    explicit XdrEncoder(OutputFile& file) : file_(&file) {}

    void putInt32(std::int32_t value) { putWord(std::uint32_t(value)); }
    void putInt64(std::int64_t value)
    {
        putWord(std::uint32_t(value >> 32));
        putWord(std::uint32_t(value));
    }
    void putFloat(float value) { putWord(std::bit_cast<std::uint32_t>(value)); }
    void putDouble(double value) { putInt64(std::bit_cast<std::int64_t>(value)); }

    /// The length, the bytes, and zeros up to a multiple of four.
    void putOpaque(std::span<const std::byte> bytes)
    {
        putWord(std::uint32_t(bytes.size()));
        bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
        bytes_.resize((bytes_.size() + 3) / 4 * 4);
    }
    void putString(std::string_view text) { putOpaque(std::as_bytes(std::span(text))); }

    /// Three floats each, with no count before them.
    void putVectors(std::span<const Vec3> vectors)
    {
        for (const Vec3& vector : vectors) {
            for (int d = 0; d < 3; ++d) putFloat(vector[d]);
            if (file_ && bytes_.size() >= pieceSize) {
                file_->write(bytes());
                clear();
            }
        }
    }
    void putBox(const BoxF& box) { putVectors(std::array{box.a, box.b, box.c}); }

    std::span<const std::byte> bytes() const { return bytes_; }
    /// Starts a new record in the same memory.
    void clear() { bytes_.clear(); }

private:
    static constexpr std::size_t pieceSize = 1 << 20;

    void putWord(std::uint32_t word)
    {
        for (const int shift : {24, 16, 8, 0}) bytes_.push_back(std::byte(word >> shift));
    }

    OutputFile* file_ = nullptr;
    std::vector<std::byte> bytes_;
};

} // namespace halite
