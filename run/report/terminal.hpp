// What a run says on standard error.
#pragma once

#include "run/run_folder.hpp"

namespace halite {

/// Any thread may use it. Runs that have folders of their own share the terminal, so their lines start with "[folder]
/// ".
class Terminal {
public:
    explicit Terminal(RunFolder folder) : folder_(std::move(folder)) {}

    /// Prints whole lines.
    void print(std::string_view lines) const;

    /// Whether standard error is a terminal that this run has to itself, so that a line can be rewritten in place.
    bool canRewrite() const;
    /// Shows `line` in place of the last one that was given here, if nothing has been printed since.
    static void rewrite(std::string_view line);
    /// Ends the line that rewrite() left open, if there is one.
    void endLine() const { print(""); }

private:
    RunFolder folder_;
};

} // namespace halite
