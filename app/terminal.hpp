// What a run says on standard error. Any thread may call these.
#pragma once

#include <string_view>

namespace halite::terminal {

/// For -multidir, whose runs share a terminal: from here on, each line of this process starts with "[folder] ".
void nameFolder(std::string_view folder);

/// Prints whole lines.
void print(std::string_view lines);

/// Whether standard error is a terminal that this run has to itself, so that a line can be rewritten in place.
bool canRewrite();
/// Shows `line` in place of the last one that was given here, if nothing has been printed since.
void rewrite(std::string_view line);
/// Ends the line that rewrite() left open, if there is one.
void endLine();

} // namespace halite::terminal
