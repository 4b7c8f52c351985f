// Lists that are made in parallel, and that come out the same however the threads run.
#pragma once

#include "core/device/for_each.hpp"
#include "core/device/sort_scan.hpp"

#include <utility>

namespace halite {
namespace detail {

/// Runs twice, to count each item's values and then to write them. One kernel does both, so that they round alike.
template<class T, class Finder>
struct ListValues {
    Finder find;
    std::span<int> counts; ///< empty in the second pass
    std::span<const int> starts;
    std::span<T> values;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int item) const
    {
        int found = 0;
        find(item, [&](const T& value, int key = 0) {
            if (counts.empty()) {
                values[starts[item] + found] = value;
                keys[starts[item] + found] = key;
            }
            found++;
        });
        if (!counts.empty()) counts[item] = found;
    }
};

template<class T>
struct SetTo {
    T value;
    std::span<T> values;

    HALITE_INLINE void operator()(int k) const { values[k] = value; }
};

template<class T>
struct Reorder {
    std::span<const int> order;
    std::span<const T> from;
    std::span<T> to;

    HALITE_INLINE void operator()(int k) const { to[k] = from[order[k]]; }
};

/// The thread at the start of each run of equal keys adds the whole run.
template<class Targets>
struct AddByKey {
    std::span<const std::uint32_t> sortedKeys;
    std::span<const int> order;
    std::span<const Vec3> values;
    Targets targets;

    HALITE_INLINE void operator()(std::size_t place) const
    {
        const std::uint32_t key = sortedKeys[place];
        if (place > 0 && sortedKeys[place - 1] == key) return;
        Vec3 sum{};
        for (; place < order.size() && sortedKeys[place] == key; place++) sum += values[order[place]];
        targets[key] += sum;
    }
};

} // namespace detail

/// Puts `values` in the sorter's order, and overwrites `spare`.
template<class T>
void reorder(Stream& stream, const char* work, const Sorter& sorter, Buffer<T>& values, Buffer<T>& spare)
{
    spare.resize(values.size());
    Launch launch(stream, work);
    forEach(launch, {0, values.count()},
            detail::Reorder<T>{launch.read(sorter.order()), launch.read(values), launch.write(spare)});
    std::swap(values, spare);
}

/// A list with any number of values for each item. Only .cu files may call fill() and sortByKey().
template<class T>
class Listing {
public:
    /// `name` names the buffer, and `work` the launches.
    Listing(Stream& stream, const char* name, const char* work)
        : stream_(&stream), work_(work), values_(stream.device(), name), spare_(stream.device(), name),
          keyStarts_(stream.device(), "key starts"), scanner_(stream.device()), sorter_(stream.device())
    {
    }

    /// finderFor(launch) gives a functor find(item, use), which calls use(value) or use(value, key) for each value.
    /// It waits for the stream to learn the number of values, unless that `keepsCount` from one call to the next, as it
    /// does on a rank that has the whole system.
    template<class FinderFor>
    void fill(int items, bool keepsCount, const FinderFor& finderFor)
    {
        countValues(items, finderFor);
        if (!keepsCount || !wasFilled_) values_.resize(scanner_.total(*stream_));
        writeValues(items, finderFor);
    }

    /// As fill(), but it fills the list up with `dummy` to a steadySize().
    template<class FinderFor>
    void fillSteadily(int items, const T& dummy, const FinderFor& finderFor)
    {
        countValues(items, finderFor);
        const int found = scanner_.total(*stream_);
        values_.resize(steadySize(values_.size(), found));
        writeValues(items, finderFor);
        Launch launch(*stream_, work_);
        forEach(launch, {found, count()}, detail::SetTo<T>{dummy, launch.write(values_)});
    }

    void sortByKey(int keyCount)
    {
        sorter_.sort(*stream_, keyCount);
        reorder(*stream_, work_, sorter_, values_, spare_);
        isSorted_ = true;
    }

    /// After sortByKey(): the index of the first value of each key, followed by the number of values. It waits for the
    /// stream.
    std::vector<int> keyStarts(int keyCount)
    {
        sorter_.findStarts(*stream_, keyCount, keyStarts_);
        return download(*stream_, keyStarts_);
    }

    int count() const { return values_.count(); }
    const Buffer<T>& values() const { return values_; }
    Buffer<T>& values() { return values_; }
    /// The index of the first value of each item, followed by the number of values. sortByKey() outdates it.
    const Buffer<int>& starts() const { return scanner_.starts(); }
    /// The sorter holds the key of each value.
    Sorter& sorter() { return sorter_; }

private:
    template<class FinderFor>
    using Pass = detail::ListValues<T, std::invoke_result_t<FinderFor, Launch&>>;

    template<class FinderFor>
    void countValues(int items, const FinderFor& finderFor)
    {
        // Sorting swaps the two buffers. With a second swap, the list ends up in the same one each time.
        if (std::exchange(isSorted_, false)) std::swap(values_, spare_);
        {
            Launch launch(*stream_, work_);
            forEach(launch, {0, items}, Pass<FinderFor>{finderFor(launch), launch.write(scanner_.counts(items))});
        }
        scanner_.scan(*stream_);
    }

    template<class FinderFor>
    void writeValues(int items, const FinderFor& finderFor)
    {
        wasFilled_ = true;
        sorter_.keys().resize(values_.size());
        Launch launch(*stream_, work_);
        forEach(launch, {0, items},
                Pass<FinderFor>{.find = finderFor(launch),
                                .starts = launch.read(scanner_.starts()),
                                .values = launch.write(values_),
                                .keys = launch.write(sorter_.keys())});
    }

    Stream* stream_;
    const char* work_;
    Buffer<T> values_, spare_;
    Buffer<int> keyStarts_;
    Scanner scanner_;
    Sorter sorter_;
    bool wasFilled_ = false, isSorted_ = false;
};

/// Adds each value to the target that its key names, in a fixed order. The keys must have been sorted.
template<class Targets>
void addByKey(Launch& launch, const Sorter& sorter, std::span<const Vec3> values, const Targets& targets)
{
    forEach(launch, {0, int(values.size())},
            detail::AddByKey<Targets>{launch.read(sorter.sortedKeys()), launch.read(sorter.order()), values, targets});
}

} // namespace halite
