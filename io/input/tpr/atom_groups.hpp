// The index groups that the options of an .mdp file name.
#pragma once

#include "io/input/tpr/lacking.hpp"
#include "io/input/tpr/symbols.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace halite::tpr {

/// The groups of one option, such as tc-grps.
struct Grouping {
    std::vector<std::string_view> names;
    std::vector<std::uint8_t> groupOfAtom; ///< names.size() for an atom in none; empty if all are in the first

    /// Whether some atom is outside the first group.
    bool isSplit() const;
    std::vector<int> atomsOfFirst() const;
};

struct AtomGroups {
    Grouping temperature, energy, freeze; ///< every atom is in one of each of these
    Grouping comRemoval;
    Grouping compressedOutput;
};

AtomGroups readAtomGroups(Cursor& in, const Symbols& symbols, int atomCount, Lacking& lacking);

} // namespace halite::tpr
