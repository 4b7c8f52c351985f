// [ bondtypes ], [ constrainttypes ], [ angletypes ] and [ dihedraltypes ]: parameters by the types of the atoms.
#pragma once

#include "io/input/functions.hpp"
#include "io/input/text/names.hpp"
#include "io/input/text/remarks.hpp"

#include <set>

namespace halite::text {

class BondedTypes {
public:
    /// Bonded types of atoms, or wildcards. Past a function's atoms it holds zeros.
    using Pattern = std::array<int, 4>;

    struct Match {
        Pattern pattern;
        const std::vector<TermParameters>* terms = nullptr; ///< several only for a proper dihedral; null: no match
    };

    BondedTypes(const Names& names, Remarks& remarks) : names_(names), remarks_(remarks) {}

    /// `directive` is the one that uses the type, such as "bonds". All types are read before any is looked up.
    void read(const Line& line, std::string_view directive);

    /// Finds the type that matches, forwards or backwards, with the fewest wildcards. Among equals the first wins.
    const Match& find(const Function& function, const Pattern& types);

    /// Orders a dihedral's atoms as Amber's LEaP does, which changes the energy of an improper.
    void orderLikeLeap(const Match& match, Interaction& dihedral);

private:
    using Key = std::pair<const Function*, Pattern>;

    void add(const Line& line, const Key& key, const TermParameters& parameters, bool mayAddUp);

    const Names& names_;
    Remarks& remarks_;
    std::vector<std::vector<TermParameters>> terms_;
    std::map<Key, int> ranks_; ///< twice the index into terms_, plus 1 for the pattern backwards
    std::optional<Key> lastProper_;
    std::map<Key, Match> matches_;
    std::set<Key> improperPatterns_, improperAtoms_; ///< of the first improper of each pattern
};

} // namespace halite::text
