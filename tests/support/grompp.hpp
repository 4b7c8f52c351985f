// Makes .tpr files with GROMACS's own preprocessor.
#pragma once

#include "tests/support/scratch.hpp"

#include <filesystem>
#include <stdexcept>
#include <string>

namespace halite {

/// The texts of the input files.
struct GromppInput {
    std::string mdp;
    std::string top;
    std::string gro; ///< also the reference for position restraints
    std::string ndx; ///< empty for the default groups
};

/// Leaves grompp.mdp, topol.top, conf.gro and topol.tpr in the folder, and returns the path of the last.
/// Warnings are accepted; a failure throws with grompp's output. A test should skip itself unless isInstalled(program).
inline std::filesystem::path grompp(const Scratch& folder, const GromppInput& input, const std::string& program = "gmx")
{
    folder.write("grompp.mdp", input.mdp);
    folder.write("topol.top", input.top);
    folder.write("conf.gro", input.gro);
    std::string command = program + " -quiet -nobackup grompp -r conf.gro -maxwarn 99";
    if (!input.ndx.empty()) {
        folder.write("index.ndx", input.ndx);
        command += " -n index.ndx";
    }
    const CommandResult result = folder.run(command);
    if (result.status != 0) throw std::runtime_error(command + " failed:\n" + result.output);
    return folder / "topol.tpr";
}

} // namespace halite
