// How this program was built.
#pragma once

#include <string>

namespace halite {

/// Whole lines, for --version.
std::string versionText();

} // namespace halite
