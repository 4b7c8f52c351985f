// Where kernels sum energies and the virial: one flat array of doubles, in which each kernel has a slot of its own.
#pragma once

#include "core/device/for_each.hpp"
#include "core/model/force_sums.hpp"

#include <array>

namespace halite {

/// What one kernel sums: its share of the virial, and `count` energies.
template<int count>
struct TermSums {
    Tensor virial{};
    std::array<double, count> energies{};
};

/// A kernel's slot in this step's array of sums. It converts to false on steps that sum nothing.
template<class Sums>
struct SumTarget {
    Buffer<double>* array = nullptr;
    int offset = 0;

    explicit operator bool() const { return array != nullptr; }
    std::span<Sums> accumulate(Launch& launch) const
    {
        const Range part{offset, offset + int(sizeof(Sums) / sizeof(double))};
        return {reinterpret_cast<Sums*>(&launch.accumulate(*array, part)[offset]), 1};
    }
};

/// A kernel's reserved part of the array of sums.
template<class Sums>
struct SumSlot {
    int offset = 0;

    /// `array` is null on steps that sum nothing.
    SumTarget<Sums> in(Buffer<double>* array) const { return {array, offset}; }
};

/// Assigns the doubles of the array to energy terms. Several slots may name one term, whose value is then their total.
class SumLayout {
public:
    template<class... Names>
    SumSlot<TermSums<sizeof...(Names)>> reserve(Names... names)
    {
        return reserve(std::array<std::string_view, sizeof...(Names)>{names...});
    }
    template<std::size_t count>
    SumSlot<TermSums<count>> reserve(std::array<std::string_view, count> names)
    {
        return {append(names)};
    }
    SumSlot<Tensor> reserveVirial() { return {append({})}; }

    int size() const { return size_; }
    /// Adds a downloaded array to the named terms and the virial of `sums`.
    void addTo(ForceSums& sums, std::span<const double> array) const;

private:
    struct Slot {
        int offset;
        std::vector<std::string_view> names;
    };

    int append(std::span<const std::string_view> names);

    std::vector<Slot> slots_;
    int size_ = 0;
};

/// Calls work(item, sums) for each item on steps that sum, and else work(item).
template<class Work, class Sums>
void forEach(Launch& launch, Range items, const Work& work, SumTarget<Sums> target)
{
    if (target)
        sumEach(launch, items, work, target.accumulate(launch));
    else
        forEach(launch, items, work);
}

} // namespace halite
