// The .mdp options that take one of several words. A .tpr file holds the word's number.
#pragma once

#include "io/input/tpr/cursor.hpp"

#include <initializer_list>
#include <string>
#include <string_view>

namespace halite::tpr {

struct Choice {
    std::string_view option;
    std::string_view word;

    bool operator==(std::string_view other) const { return word == other; }
    /// As in an .mdp file.
    std::string line() const { return fmt::format("{} = {}", option, word); }
};

/// `words` are in the order of their numbers.
inline Choice readChoice(Cursor& in, std::string_view option, std::initializer_list<std::string_view> words)
{
    const int number = in.integer();
    if (number < 0 || number >= std::ssize(words)) in.damaged("{} has the unknown value {}", option, number);
    return {option, words.begin()[number]};
}

} // namespace halite::tpr
