// [ cmaptypes ].
#pragma once

#include "core/model/topology.hpp"
#include "io/input/text/names.hpp"
#include "io/input/text/remarks.hpp"

namespace halite::text {

class MapTypes {
public:
    struct Atoms {
        std::array<int, 5> bondedTypes{};
        std::array<std::string, 5> residues; ///< in a type, an empty name stands for any
    };

    void read(const Line& line, const Names& bondedNames, Remarks& remarks);

    /// The first that fits, in the order given.
    std::optional<int> find(const Atoms& atoms) const;
    int size() const { return int(types_.size()); }
    const CmapGrids& maps() const { return maps_; }

private:
    std::vector<Atoms> types_;
    CmapGrids maps_;
};

} // namespace halite::text
