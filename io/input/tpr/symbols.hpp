// The table of names, to which the rest of a .tpr file refers by index.
#pragma once

#include "io/input/tpr/cursor.hpp"

#include <string_view>
#include <vector>

namespace halite::tpr {

class Symbols {
public:
    explicit Symbols(Cursor& in)
    {
        in.enter("the names");
        names_.resize(in.count({.integers = 2}));
        for (std::string_view& name : names_) name = in.text();
    }

    std::string_view read(Cursor& in) const { return names_[in.index(names_.size(), "name")]; }

private:
    std::vector<std::string_view> names_;
};

} // namespace halite::tpr
