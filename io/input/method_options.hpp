// The .mdp options that the readers pass on to the methods in methods/, through Model::methodOptions. A new option is
// one row of the table in method_options.cpp.
#pragma once

#include "core/model/system.hpp"

#include <functional>
#include <map>
#include <span>
#include <string_view>

namespace halite {

/// An option whose value is a fixed list of numbers. It is switched off if the first of them is zero.
struct MethodOption {
    std::string_view key;
    std::vector<std::string_view> treePath; ///< the keys that lead to it in the key-value tree of a .tpr file
    std::vector<std::string_view> names;    ///< of the numbers in that tree, in the order of the .mdp file
    /// Says what is wrong with the numbers. The result is empty if they are valid.
    std::string_view (*faultOf)(std::span<const double> numbers);
};

std::span<const MethodOption> methodOptions();

/// The numbers that an input gives, by MethodOption::key, with one for each of MethodOption::names.
using MethodValues = std::map<std::string, std::vector<double>>;

/// Says where an option was set, for a message.
using PlaceOfOption = std::function<std::string(std::string_view option)>;

/// Puts the options that are switched on into the model and its provenance. Invalid numbers give an InputError.
void passMethodOptions(const MethodValues& values, const PlaceOfOption& placeOf, Model& model);

} // namespace halite
