// The interaction functions of GROMACS, and what Halite makes of each. Both .tpr and .top files are read into these.
#pragma once

#include "core/model/topology.hpp"
#include "io/input/lacking.hpp"

#include <span>

namespace halite {

enum class Role : std::uint8_t {
    term,
    constraint,
    settle,
    virtualSite,
    weightedAtom, ///< one of those that a site of [ virtual_sitesn ] is the mean of
    positionRestraint,
    flatBottomedRestraint,
    lennardJones, ///< an entry of the table of pair parameters
    connection,   ///< it serves only to generate exclusions
    lacking
};

struct Function {
    std::string_view directive;
    int number = 1;
    Role role = Role::lacking;
    int atomCount = 0;
    int parameterCount = 0;               ///< of state A, on a topology's line; 0 for one that is lacking
    TermKind kind = TermKind::bond;       ///< of a Role::term
    SiteKind siteKind = SiteKind::linear; ///< of a Role::virtualSite
    int angles = 0;                       ///< how many of Interaction::values, from the first, are in degrees
    std::string_view nickname;

    bool is(TermKind other) const { return role == Role::term && kind == other; }
    bool hasStateB() const;
    /// Such as "[ bonds ] function 4 (cubic)".
    std::string name() const;
};

/// In GROMACS's order.
std::span<const Function> allFunctions();
/// Null if there is none.
const Function* findFunction(std::string_view directive, int number);

struct Interaction {
    const Function* function = nullptr;
    std::array<int, mostAtomsInTerm> atoms{};
    /// Those of Term, Constraint, Settle or VirtualSite, but with angles in degrees. A distance restraint has its label
    /// last, a position restraint has its stiffness along each axis, and a flat-bottomed one (geometry, radius, k).
    TermParameters values{};
};

/// Says why an interaction is impossible; null if it is not.
const char* faultOf(const Interaction& interaction);
/// For one without a fault.
void addInteraction(const Interaction& interaction, MoleculeType& type, Lacking& lacking);
/// After the last interaction.
void finishMolecule(MoleculeType& type, Lacking& lacking);

/// In the order of their numbers: atom, nucleus, shell, bond and virtual site.
inline constexpr std::string_view particleLetters = "ANSBV";
/// Returns whether such a particle may have this mass.
bool admitParticle(char letter, double mass, Lacking& lacking);
void checkRepulsionPower(double power, Lacking& lacking);
inline constexpr std::string_view intermolecularInteractions = "[ intermolecular_interactions ]";

} // namespace halite
