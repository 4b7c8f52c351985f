// What an .mdp file says. The defaults are those of GROMACS 2026.
#pragma once

#include "io/input/mdp_options.hpp"
#include "io/input/text/key_values.hpp"

namespace halite::text {

struct Mdp {
    /// A seed of -1 becomes `freshSeed`.
    Mdp(const Source& source, std::uint32_t freshSeed, Lacking& lacking, Remarks& remarks);

    KeyValues file;
    /// So far without what depends on the atoms or the box. There is a temperature group for each of tc-grps.
    MdpOptions options;

    // These have done their work once the system is built.
    Choice constraints{"constraints", {"none", "h-bonds", "all-bonds", "h-angles", "all-angles"}};
    double massFactor = 1, meshSpacing = 0.12;
    bool restrainsOrientations = false;
    bool generatesVelocities = false;
    double velocityTemperature = 300;
    std::int64_t velocitySeed = -1;

    bool isDynamic() const;
    bool hasReferenceTemperature() const;
};

/// Makes the changes that grompp makes to what is written, and works out what is left to it.
void settleOptions(Mdp& mdp, Remarks& remarks);

} // namespace halite::text
