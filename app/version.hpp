// What this program is, and how it was built.
#pragma once

#include <string>

namespace halite {

/// The version and the commit.
std::string versionLine();
/// Whole lines, for --version.
std::string versionText();

} // namespace halite
