// Turns a topology's files into one run of lines: includes, conditionals, macros, continuations and comments.
#pragma once

#include "io/input/text/files.hpp"
#include "io/input/text/remarks.hpp"

#include <bitset>
#include <set>

namespace halite::text {

class Preprocessor {
public:
    /// An included file is looked for beside the one that includes it, then in `folders`, then in the libraries.
    Preprocessor(const Source& topology, Folders folders, Files& files, Remarks& remarks);

    void define(std::string_view name, std::string_view value);
    bool isDefined(std::string_view name) const { return macros_.contains(name); }
    /// Whether a macro has been tested or expanded.
    bool wasUsed(std::string_view name) const;

    /// The next line that is not empty, which lasts until the next call; null at the end.
    const Line* next();

private:
    struct Macro {
        std::string value;
        int order = 0; ///< of definition; a value is searched for later macros alone
        bool wasUsed = false;
    };
    struct Conditional {
        Place place;
        bool outerIsActive = true, holds = true;
    };
    struct OpenFile {
        LineReader lines;
        std::vector<Conditional> conditionals;

        bool isActive() const;
    };

    bool nextActiveLine();
    void obey(const Line& directive);
    void beginConditional(const Line& directive, bool wantsDefined);
    void include(const Line& directive);
    void expand(std::string_view text, int firstOrder, int depth);
    bool expandMacro(std::string_view name, int firstOrder, int depth);
    void spend(std::size_t bytes);

    Folders folders_;
    Files& files_;
    Remarks& remarks_;
    std::vector<OpenFile> open_; ///< the innermost last
    std::set<std::string> included_;
    std::map<std::string, Macro, std::less<>> macros_;
    std::bitset<256> initials_; ///< of the macros that have a value; most words are dismissed by these
    int definitions_ = 0;
    std::size_t allowance_; ///< bytes that macros and repeated includes may yet add
    std::string text_;
    Line line_;
};

} // namespace halite::text
