#pragma once

#include "core/base/assert.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace halite {

/// An .mdp option that takes one of several words.
struct Choice {
    std::string_view option;
    std::vector<std::string_view> words; ///< in the order of the numbers that a .tpr file has for them
    int number = 0;

    std::string_view word() const { return words[number]; }
    bool operator==(std::string_view other) const { return number == numberOf(other); }
    void set(std::string_view other) { number = numberOf(other); }
    /// The text "option = word", as an .mdp file has it.
    std::string line() const { return std::string(option).append(" = ").append(word()); }

private:
    int numberOf(std::string_view other) const
    {
        const auto found = std::ranges::find(words, other);
        HALITE_ASSERT(found != words.end());
        return int(found - words.begin());
    }
};

} // namespace halite
