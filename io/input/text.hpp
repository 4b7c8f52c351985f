// Does the work of gmx grompp.
#pragma once

#include "core/model/system.hpp"
#include "io/input/text/files.hpp"
#include "io/input/text/remarks.hpp"
#include "io/input/text_input.hpp"

namespace halite {

/// The frame of -t (TextInput::state), if that flag is given.
struct StartingState {
    Box box{};
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities; ///< empty if it has none
    std::int64_t step = 0;
    double time = 0;
    bool wasCutShort = false; ///< whether the file ends within a later frame
};

/// The result depends on the arguments alone. `freshSeed` stands in for a seed of -1.
///
/// Faulty input gives an InputError, and so do more warnings than it allows. An unsupported feature is not an
/// error, but goes into Model::unsupported. Model::provenance gets the options and the remarks, but not the files.
System readText(const TextInput& input, text::Files& files, const StartingState& state, std::uint32_t freshSeed,
                text::Remarks& remarks);

} // namespace halite
