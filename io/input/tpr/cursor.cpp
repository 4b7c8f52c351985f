#include "io/input/tpr/cursor.hpp"

#include "core/base/assert.hpp"

namespace halite::tpr {
namespace {

std::size_t xdrPadding(std::size_t size)
{
    return (4 - size % 4) % 4;
}

} // namespace

void Cursor::endAfter(std::size_t size)
{
    const std::size_t left = rest().size();
    if (size > left || xdrPadding(size) > left - size)
        refuse(
            "the file is cut short: its header announces {} more bytes, and {} follow; copy it again or rerun grompp",
            size + xdrPadding(size), left);
    bytes_ = bytes_.first(offset_ + size);
}

void Cursor::expectEnd() const
{
    if (!rest().empty()) damaged("{} bytes are left over", rest().size());
}

std::string_view Cursor::text()
{
    // In XDR, GROMACS puts the size of a buffer for the string before the string's own length.
    const bool xdr = format_.encoding == Encoding::xdr;
    if (xdr) skip({.integers = 1});
    const std::size_t length = xdr ? bigEndian<std::uint32_t>() : bigEndian<std::uint64_t>();
    const std::span<const std::byte> letters = take(length);
    if (xdr) take(xdrPadding(length));
    return {reinterpret_cast<const char*>(letters.data()), letters.size()};
}

int Cursor::checkedIndex(int index, std::size_t size, std::string_view what) const
{
    if (index < 0 || std::size_t(index) >= size) damaged("{} {} is not one of the {} there are", what, index, size);
    return index;
}

int Cursor::checkedCount(std::int64_t count, const Fields& leastOfEach) const
{
    HALITE_ASSERT(sizeOf(leastOfEach) > 0);
    if (count < 0 || count > std::numeric_limits<int>::max()) damaged("a count is {}", count);
    if (std::size_t(count) > rest().size() / sizeOf(leastOfEach)) cutShort();
    return int(count);
}

void Cursor::skip(const Fields& record, std::int64_t count)
{
    if (const std::size_t size = sizeOf(record); size > 0) take(size * checkedCount(count, record));
}

void Cursor::cutShort() const
{
    refuse("the file is cut short or damaged: it ends within {}; copy it again or rerun grompp", section_);
}

std::size_t Cursor::sizeOf(const Fields& record) const
{
    const int flagSize = format_.encoding == Encoding::xdr ? 4 : 1;
    return 4 * record.integers + format_.realSize * record.reals + 8 * record.doubles + flagSize * record.flags;
}

} // namespace halite::tpr
