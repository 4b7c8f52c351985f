// The interaction functions that a .tpr file refers to by number.
#pragma once

#include "core/topology.hpp"
#include "io/input/tpr/cursor.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace halite::tpr {

/// What Halite makes of a function.
enum class Role : std::uint8_t {
    term,
    constraint,
    settle,
    virtualSite,
    weightedAtom, ///< one of those that a site of [ virtual_sitesn ] is the mean of
    positionRestraint,
    flatBottomedRestraint,
    lennardJones, ///< an entry of the table of pair parameters
    buckingham,   ///< likewise
    connection,   ///< it serves to generate exclusions, which grompp has done
    lacking,
    energyOnly ///< no interaction, but a line of the energy file; these share the numbering
};

struct Function {
    Role role = Role::energyOnly;
    int atomCount = 0;
    Fields parameters;
    TermKind kind = TermKind::bond;       ///< of a Role::term
    SiteKind siteKind = SiteKind::linear; ///< of a Role::virtualSite
    std::string_view name;                ///< as in a topology, of a function that is lacking
    int realsOfStateA = 0;                ///< they come first
    int angles = 0;                       ///< how many of those, from the first, are in degrees
};

/// The functions in the numbering of the file at hand.
std::vector<Function> functionsOf(const Cursor& file);

} // namespace halite::tpr
