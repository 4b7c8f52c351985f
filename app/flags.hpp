// The flags that each command has.
#pragma once

#include "app/given.hpp"
#include "app/options.hpp"

namespace halite {

boost::program_options::options_description flagsOf(Command command);

std::string helpFor(const std::string& command, const boost::program_options::options_description& flags);

/// For those of mdrun's flags that Halite has no use for. It throws InputError for one that would change the science.
std::vector<std::string> notesOnUnusedFlags(const Given& given);

} // namespace halite
