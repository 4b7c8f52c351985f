#pragma once

#include "io/input/text/line.hpp"

#include <map>

namespace halite::text {

/// Numbers names from 0, in the order in which they come.
class Names {
public:
    /// `what` is for messages, such as "atom type".
    explicit Names(std::string_view what) : what_(what) {}

    /// Gives a name that is known the number that it has.
    int add(std::string_view name)
    {
        const auto [entry, isNew] = numbers_.try_emplace(std::string(name), size());
        if (isNew) names_.push_back(entry->first);
        return entry->second;
    }

    int size() const { return int(names_.size()); }
    bool contains(std::string_view name) const { return numbers_.contains(name); }
    std::string_view operator[](int number) const { return names_[number]; }

    int find(std::string_view name, const Place& place) const
    {
        const auto entry = numbers_.find(name);
        if (entry == numbers_.end()) place.refuse("there is no {} '{:.40}'{}", what_, name, suggestion(name, names_));
        return entry->second;
    }

private:
    std::string_view what_;
    std::map<std::string, int, std::less<>> numbers_;
    std::vector<std::string_view> names_;
};

} // namespace halite::text
