#pragma once

#include "core/base/portable.hpp"

#include <span>

namespace halite {

/// The indices from begin up to, but not including, end.
struct Range {
    int begin = 0;
    int end = 0;

    HALITE_INLINE int size() const { return end - begin; }
    HALITE_INLINE bool empty() const { return end <= begin; }

    /// One of `count` pieces of nearly equal size.
    HALITE_INLINE Range piece(int index, int count) const
    {
        const long long length = size();
        return {begin + int(length * index / count), begin + int(length * (index + 1) / count)};
    }
};

/// Two arrays, indexed as one.
template<class T>
struct Joined {
    std::span<T> first, second;

    HALITE_INLINE int size() const { return int(first.size() + second.size()); }
    HALITE_INLINE T& operator[](std::size_t k) const { return k < first.size() ? first[k] : second[k - first.size()]; }
};

HALITE_INLINE constexpr int divideUp(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

/// The remainder in [0, period), also for a negative value.
HALITE_INLINE constexpr int wrapped(int value, int period)
{
    const int remainder = value % period;
    return remainder < 0 ? remainder + period : remainder;
}

/// The first index in `range` at which the ascending `values` reach `value`, or range.end.
template<class Values, class T>
HALITE_INLINE int lowerBound(const Values& values, Range range, T value)
{
    while (!range.empty()) {
        const int middle = range.begin + range.size() / 2;
        if (values[middle] < value)
            range.begin = middle + 1;
        else
            range.end = middle;
    }
    return range.begin;
}

} // namespace halite
