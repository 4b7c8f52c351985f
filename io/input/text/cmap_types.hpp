// [ cmaptypes ].
#pragma once

#include "core/model/topology.hpp"
#include "io/input/text/names.hpp"
#include "io/input/text/remarks.hpp"

namespace halite::text {

class CmapTypes {
public:
    struct Atoms {
        std::array<int, 5> bondedTypes{};
        std::array<std::string, 5> residues; ///< in a type, an empty name stands for any
    };

    void read(const Line& line, const Names& bondedNames, Remarks& remarks);

    /// The number of the first CMAP type that matches, in the order of the topology.
    std::optional<int> find(const Atoms& atoms) const;
    int size() const { return int(types_.size()); }
    const CmapGrids& grids() const { return grids_; }

private:
    std::vector<Atoms> types_;
    CmapGrids grids_;
};

} // namespace halite::text
