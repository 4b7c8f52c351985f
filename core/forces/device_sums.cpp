#include "core/forces/device_sums.hpp"

namespace halite {
namespace {

constexpr int virialSize = sizeof(Tensor) / sizeof(double);

} // namespace

int SumLayout::append(std::span<const std::string_view> names)
{
    slots_.push_back({size_, {names.begin(), names.end()}});
    size_ += virialSize + int(names.size());
    return slots_.back().offset;
}

void SumLayout::addTo(ForceSums& sums, std::span<const double> array) const
{
    for (const auto& [offset, names] : slots_) {
        const std::span<const double> own = array.subspan(offset);
        sums.virial += Tensor{own[0], own[1], own[2], own[3], own[4], own[5]};
        for (std::size_t k = 0; k < names.size(); k++) sums.add(names[k], own[virialSize + k]);
    }
}

} // namespace halite
