#include "io/output/xdr_decoder.hpp"

#include <limits>

namespace halite {

void XdrDecoder::expect(std::int64_t count, int sizeOfEach) const
{
    if (count < 0) damaged("a count is {}", count);
    if (std::uint64_t(count) > (bytes_.size() - offset_) / 4 * 4 / sizeOfEach)
        throw CutShort(origin_, "the file is cut short or damaged: what begins at byte {} does not fit in it", offset_);
}

std::span<const std::byte> XdrDecoder::getBytes(std::int64_t count, int sizeOfEach)
{
    expect(count, sizeOfEach);
    const std::span<const std::byte> taken = bytes_.subspan(offset_, count * sizeOfEach);
    offset_ += (taken.size() + 3) / 4 * 4;
    return taken;
}

std::uint32_t XdrDecoder::getWord()
{
    std::uint32_t word = 0;
    for (const std::byte digit : getBytes(4)) word = word << 8 | std::uint32_t(digit);
    return word;
}

double XdrDecoder::getReal(int size)
{
    const double value = size == sizeof(float) ? std::bit_cast<float>(getWord()) : std::bit_cast<double>(getInt64());
    if (!(std::abs(value) <= std::numeric_limits<float>::max())) damaged("a number is {}", value);
    return value;
}

std::string XdrDecoder::getString()
{
    const std::span<const std::byte> letters = getBytes(getInt32());
    return {reinterpret_cast<const char*>(letters.data()), letters.size()};
}

std::vector<double> XdrDecoder::getReals(std::int64_t count, int realSize)
{
    expect(count, realSize);
    std::vector<double> values(count);
    for (double& value : values) value = getReal(realSize);
    return values;
}

std::vector<Vec3> XdrDecoder::getVectors(std::int64_t count, int realSize)
{
    expect(count, 3 * realSize);
    std::vector<Vec3> vectors(count);
    for (Vec3& vector : vectors) vector = getVector(realSize).as<float>();
    return vectors;
}

Box XdrDecoder::getBox(int realSize)
{
    return {getVector(realSize), getVector(realSize), getVector(realSize)};
}

} // namespace halite
