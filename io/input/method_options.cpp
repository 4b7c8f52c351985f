#include "io/input/method_options.hpp"

#include "core/base/error.hpp"
#include "io/input/provenance.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace halite {
namespace {

std::string_view faultOfField(std::span<const double> numbers)
{
    const double peakTime = numbers[2], width = numbers[3];
    if (width < 0) return "has a negative sigma; give the width of the pulse, or 0 for no pulse";
    if (width == 0 && peakTime != 0) return "has a t0 but no pulse; give sigma, or make t0 zero";
    return {};
}

} // namespace

std::span<const MethodOption> methodOptions()
{
    static const std::vector<std::string_view> field{"E0", "omega", "t0", "sigma"};
    static const std::vector<MethodOption> options{
        {"electric-field-x", {"applied-forces", "electric-field", "x"}, field, faultOfField},
        {"electric-field-y", {"applied-forces", "electric-field", "y"}, field, faultOfField},
        {"electric-field-z", {"applied-forces", "electric-field", "z"}, field, faultOfField},
    };
    return options;
}

void passMethodOptions(const MethodValues& values, const PlaceOfOption& placeOf, Model& model)
{
    for (const MethodOption& option : methodOptions()) {
        const auto given = values.find(std::string(option.key));
        if (given == values.end() || given->second.front() == 0) continue;
        const auto& [key, numbers] = *given;
        std::vector<std::string> rounded(numbers.size());
        std::ranges::transform(numbers, rounded.begin(), optionText);
        const std::string readable = fmt::format("{}", fmt::join(rounded, " "));
        if (const std::string_view fault = option.faultOf(numbers); !fault.empty())
            throw InputError(placeOf(key), "{} = {} {}", key, readable, fault);
        model.methodOptions[key] = fmt::format("{}", fmt::join(numbers, " "));
        recordOption(model, key, readable);
    }
}

} // namespace halite
