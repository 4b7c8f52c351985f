// The bit stream is a sequence of groups. A group is
//   - one absolute point, relative to the lower corner of the bounds;
//   - a bit that says whether the number of hops differs from the last group's, and if so five bits that give it;
//   - the hops: further points, each relative to the one coded before it, in few bits.
// A group with hops starts from its second point, goes back to its first, and on to its third. For water that is
// H, O, H, so that both hops are along bonds.
#include "io/output/xtc_packing.hpp"

#include "core/base/assert.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

namespace halite {
namespace {

using Uint128 = unsigned __int128;

constexpr int maxHopCount = 8;
constexpr int hopCountBits = 5;
constexpr int minHopBits = 9;
/// How many values each component of a hop can take, for hops of minHopBits and on. These are close to 2^(bits / 3),
/// but the format fixes them, irregularities included.
constexpr std::array hopRadices{
    8,       10,      12,      16,      20,      25,      32,       40,       50,      64,      80,
    101,     128,     161,     203,     256,     322,     406,      512,      645,     812,     1024,
    1290,    1625,    2048,    2580,    3250,    4096,    5060,     6501,     8192,    10321,   13003,
    16384,   20642,   26007,   32768,   41285,   52015,   65536,    82570,    104031,  131072,  165140,
    208063,  262144,  330280,  416127,  524287,  660561,  832255,   1048576,  1321122, 1664510, 2097152,
    2642245, 3329021, 4194304, 5284491, 6658042, 8388607, 10568983, 13316085, 16777216};
constexpr int maxHopBits = minHopBits + int(hopRadices.size()) - 1;
constexpr int maxWrittenHopBits = 63;

/// Fills bytes from their most significant bit.
class BitStream {
public:
    /// `value` must fit in `width` bits, of which there are at most 32.
    void put(std::uint32_t value, int width)
    {
        pending_ = pending_ << width | value;
        for (pendingWidth_ += width; pendingWidth_ >= 8; pendingWidth_ -= 8) {
            bytes_.push_back(std::byte(pending_ >> (pendingWidth_ - 8)));
        }
    }

    /// Three digits as one number in a mixed radix, its least significant byte first.
    void putDigits(const Int3& digits, const Int3& radices, int width)
    {
        Uint128 number = (Uint128(digits.x) * radices.y + digits.y) * radices.z + digits.z;
        for (; width > 0; width -= 8, number >>= 8) put(std::uint8_t(number), std::min(width, 8));
    }

    /// Pads the last byte with zeros.
    std::span<const std::byte> finish()
    {
        if (pendingWidth_ > 0) put(0, 8 - pendingWidth_);
        return bytes_;
    }

private:
    std::vector<std::byte> bytes_;
    std::uint64_t pending_ = 0;
    int pendingWidth_ = 0;
};

/// Reads a BitStream's bytes.
class BitSource {
public:
    BitSource(std::span<const std::byte> bytes, const XdrDecoder& file) : bytes_(bytes), file_(file) {}

    std::uint32_t get(int width)
    {
        for (; pendingWidth_ < width; pendingWidth_ += 8, bytes_ = bytes_.subspan(1)) {
            if (bytes_.empty()) file_.damaged("the frame's positions end too soon");
            pending_ = pending_ << 8 | std::uint64_t(bytes_.front());
        }
        pendingWidth_ -= width;
        return std::uint32_t(pending_ >> pendingWidth_ & ((std::uint64_t(1) << width) - 1));
    }

    Int3 getDigits(const Int3& radices, int width)
    {
        Uint128 number = 0;
        for (int done = 0; done < width; done += 8) number |= Uint128(get(std::min(width - done, 8))) << done;
        const Uint128 rest = number / radices.z;
        return {int(rest / radices.y), int(rest % radices.y), int(number % radices.z)};
    }

private:
    std::span<const std::byte> bytes_;
    const XdrDecoder& file_;
    std::uint64_t pending_ = 0;
    int pendingWidth_ = 0;
};

/// Adds without overflow. What damage has wrapped around is then found to be out of bounds, or is harmless.
Int3 wrappingSum(const Int3& a, const Int3& b)
{
    return (a.as<unsigned>() + b.as<unsigned>()).as<int>();
}

/// Codes any point within the bounds.
class AbsoluteCode {
public:
    AbsoluteCode(const Int3& lower, const Int3& upper)
        : lower_(lower), radices_(upper - lower + Int3{1, 1, 1}),
          isByAxis_(std::max({radices_.x, radices_.y, radices_.z}) >= 1 << 24)
    {
        if (isByAxis_) {
            bits_ = axisBits(0) + axisBits(1) + axisBits(2);
        } else {
            for (Uint128 volume = Uint128(radices_.x) * radices_.y * radices_.z; volume > 0; volume >>= 1) ++bits_;
        }
    }

    int bits() const { return bits_; }

    void put(const Int3& point, BitStream& stream) const
    {
        const Int3 digits = point - lower_;
        if (isByAxis_) {
            for (int d = 0; d < 3; ++d) stream.put(digits[d], axisBits(d));
        } else {
            stream.putDigits(digits, radices_, bits_);
        }
    }

    Int3 get(BitSource& source) const
    {
        const auto field = [&](int d) { return int(source.get(axisBits(d))); };
        return wrappingSum(lower_, isByAxis_ ? Int3{field(0), field(1), field(2)} : source.getDigits(radices_, bits_));
    }

private:
    int axisBits(int d) const { return int(std::bit_width(unsigned(radices_[d]))); }

    Int3 lower_, radices_;
    bool isByAxis_; ///< the format gives each axis a field of its own once one of them is this long
    int bits_ = 0;
};

/// Codes a point that is near another.
class HopCode {
public:
    explicit HopCode(int bits) : bits_(bits), radix_(hopRadices[bits - minHopBits]) {}

    int bits() const { return bits_; }

    bool reaches(const Int3& from, const Int3& to) const
    {
        const Int3 digits = digitsOf(from, to);
        return std::max({unsigned(digits.x), unsigned(digits.y), unsigned(digits.z)}) < unsigned(radix_);
    }

    void put(const Int3& from, const Int3& to, BitStream& stream) const
    {
        stream.putDigits(digitsOf(from, to), {radix_, radix_, radix_}, bits_);
    }

    Int3 get(const Int3& from, BitSource& source) const
    {
        return wrappingSum(from, source.getDigits({radix_, radix_, radix_}, bits_) - digitsOf({}, {}));
    }

private:
    Int3 digitsOf(const Int3& from, const Int3& to) const
    {
        const int half = radix_ / 2;
        return to - from + Int3{half, half, half};
    }

    int bits_, radix_;
};

/// Points that are coded together.
struct Group {
    std::span<const Int3> points;

    int hopCount() const { return int(points.size()) - 1; }
    /// The absolute point for 0, and otherwise the end of that hop.
    const Int3& visited(int hop) const { return points[hop < 2 && points.size() > 1 ? 1 - hop : hop]; }
};

/// Cuts the points into groups, each as long as the hops reach, and calls visit(group, whether its length is new).
template<class Visit>
void forEachGroup(std::span<const Int3> points, const HopCode& hop, Visit visit)
{
    for (int lastCount = -1; !points.empty();) {
        const Group longest{points.first(std::min<std::size_t>(points.size(), maxHopCount + 1))};
        int count = 0;
        while (count < longest.hopCount() && hop.reaches(longest.visited(count), longest.visited(count + 1))) ++count;
        visit(Group{points.first(count + 1)}, count != lastCount);
        points = points.subspan(count + 1);
        lastCount = count;
    }
}

/// The packed size of evenly spaced runs of the points, which stand for all the molecules among them.
std::int64_t sampleBits(std::span<const Int3> points, const AbsoluteCode& absolute, const HopCode& hop)
{
    constexpr std::size_t runCount = 32, runLength = 128;
    const std::size_t stride = std::max(runLength, points.size() / runCount);
    std::int64_t bits = 0;
    for (std::size_t first = 0; first < points.size(); first += stride) {
        const auto run = points.subspan(first, std::min(runLength, points.size() - first));
        forEachGroup(run, hop, [&](const Group& group, bool isNewLength) {
            bits += absolute.bits() + 1 + (isNewLength ? hopCountBits : 0) + group.hopCount() * hop.bits();
        });
    }
    return bits;
}

/// The format lets the width of a hop drift from group to group. Here a frame keeps the one that packs it best.
HopCode bestHopCode(std::span<const Int3> points, const AbsoluteCode& absolute)
{
    HopCode best(minHopBits);
    std::int64_t leastBits = std::numeric_limits<std::int64_t>::max();
    for (int hopBits = minHopBits; hopBits <= std::min(maxWrittenHopBits, absolute.bits()); ++hopBits) {
        const std::int64_t bits = sampleBits(points, absolute, HopCode(hopBits));
        if (bits >= leastBits) continue;
        leastBits = bits;
        best = HopCode(hopBits);
    }
    return best;
}

} // namespace

void packXtcPoints(std::span<const Int3> points, XdrEncoder& record)
{
    HALITE_ASSERT(!points.empty());
    Int3 lower = points.front(), upper = lower;
    for (const Int3& point : points) {
        for (int d = 0; d < 3; ++d) {
            lower[d] = std::min(lower[d], point[d]);
            upper[d] = std::max(upper[d], point[d]);
        }
    }
    const AbsoluteCode absolute(lower, upper);
    const HopCode hop = bestHopCode(points, absolute);

    BitStream stream;
    forEachGroup(points, hop, [&](const Group& group, bool isNewLength) {
        absolute.put(group.visited(0), stream);
        stream.put(isNewLength ? 1 : 0, 1);
        // The remainder by 3 would narrow the next group's hops (0) or widen them (2).
        if (isNewLength) stream.put(3 * group.hopCount() + 1, hopCountBits);
        for (int i = 0; i < group.hopCount(); ++i) hop.put(group.visited(i), group.visited(i + 1), stream);
    });

    for (const int bound : {lower.x, lower.y, lower.z, upper.x, upper.y, upper.z}) record.putInt32(bound);
    record.putInt32(hop.bits());
    record.putOpaque(stream.finish());
}

std::vector<Int3> unpackXtcPoints(int count, bool isLarge, XdrDecoder& in)
{
    const Int3 lower{in.getInt32(), in.getInt32(), in.getInt32()}, upper{in.getInt32(), in.getInt32(), in.getInt32()};
    for (int d = 0; d < 3; ++d)
        if (upper[d] < lower[d] || std::int64_t(upper[d]) - lower[d] >= std::numeric_limits<int>::max())
            in.damaged("the frame's bounds are not valid");
    const AbsoluteCode absolute(lower, upper);
    int hopBits = in.getInt32(), hopCount = 0;
    BitSource source(in.getBytes(isLarge ? in.getInt64() : in.getInt32()), in);

    std::vector<Int3> points; // it grows as bits are used up, whatever the count claims
    while (std::ssize(points) < count) {
        if (hopBits < minHopBits || hopBits > maxHopBits + 1) in.damaged("a hop has {} bits", hopBits);
        const HopCode hop(std::min(hopBits, maxHopBits));
        Int3 point = absolute.get(source);
        if (source.get(1) != 0) {
            const int code = int(source.get(hopCountBits));
            hopCount = code / 3;
            hopBits += code % 3 - 1;
        }
        points.push_back(point);
        for (int i = 0; i < hopCount; ++i) {
            point = hop.get(point, source);
            points.insert(points.end() - (i == 0 ? 1 : 0), point);
        }
    }
    const auto isInside = [&](const Int3& p) {
        return p.x >= lower.x && p.y >= lower.y && p.z >= lower.z && p.x <= upper.x && p.y <= upper.y && p.z <= upper.z;
    };
    if (std::ssize(points) > count || !std::ranges::all_of(points, isInside))
        in.damaged("the frame's positions do not fit its header");
    return points;
}

} // namespace halite
