// Files as people save them give the system that clean ones do, with no warning.
#include "tests/input/mixture.hpp"
#include "tests/input/same_system.hpp"

#include <regex>

namespace halite {
namespace {

struct Variant {
    std::string label;
    std::string files; ///< a pattern for their names
    std::string pattern, replacement;
};

void PrintTo(const Variant& variant, std::ostream* stream)
{
    *stream << variant.label;
}

class TextVariant : public testing::TestWithParam<Variant> {};

TEST_P(TextVariant, ChangesNothing)
{
    for (const char* const coordinates : {"conf.gro", "conf.pdb", "conf.g96"}) {
        Mixture clean;
        clean.input.coordinates = coordinates;
        Mixture saved = clean;
        for (auto& [name, text] : saved.files)
            if (std::regex_search(name, std::regex(GetParam().files)))
                text = std::regex_replace(text, std::regex(GetParam().pattern), GetParam().replacement);
        ASSERT_NE(saved.files, clean.files);
        EXPECT_TRUE(areSame(saved.read(), clean.read()));
    }
}

constexpr const char* freeForm = "mdp|top|itp|ndx";

INSTANTIATE_TEST_SUITE_P(, TextVariant,
                         testing::ValuesIn(std::vector<Variant>{
                             {"WindowsLineEnds", ".", "\n", "\r\n"},
                             {"OldMacLineEnds", ".", "\n", "\r"},
                             {"ByteOrderMark", ".", "^", "\xEF\xBB\xBF"},
                             {"NoFinalNewline", ".", "\n$", ""},
                             {"BlankLinesAtTheEnd", ".", "\n$", "\n\n \n"},
                             {"TrailingBlanks", ".", "\n", " \t\n"},
                             {"Tabs", "mdp|top|itp|ndx|gro$|g96", " +(?!mixture)", "\t"},
                             {"Indentation", freeForm, "\n", "\n   "},
                             {"NoBreakSpaces", freeForm, " (?=[=0-9])", "\xC2\xA0"},
                             {"AccentsInComments", freeForm, "(\\]|Y|\\.5)\n", "$1 ; \xC3\x85ngstr\xF6m = [ 1 ]\n"},
                             {"TightDirectives", freeForm, "\\[ (\\S+) \\]", "[$1]"},
                             {"DirectiveSpelling", "top", "virtual_sites(\\w)", "Virtual-Sites$1"},
                             {"FormerDirectives", "top", "virtual_sites", "dummies"},
                             {"MoleculeCase", "top", "SOL   2", "sol 1\nSol 1\nChain 0"},
                             {"KeysWithUnderscores", "mdp", "([a-z])-([a-z])", "$1_$2"},
                             {"KeyCase", "mdp", "coulombtype( *)= PME", "CoulombType=pme"},
                             {"GroupCase", "mdp", "Protein ", "PROTEIN "},
                             {"FormerKeys", "mdp", "nstxout-compressed(.*)\ncompressed-x-grps",
                              "title = old\nns_type = grid\nnstxtcout$1\nxtc_grps"},
                             {"EmptyValues", "mdp", "^", "dt =\nacc-grps = ; none\n"},
                             {"IdleMethods", "mdp", "^",
                              "pull = no\npull_ncoords = 1\nfree_energy = no\nsc-alpha = 0.5\ndeform = 0 0 0 0 0 0\n"},
                             {"NumberForms", freeForm, " 0\\.(\\d+)(?=\\s)", " +.$1E+00"},
                             {"SeveralFrames", "conf", "\n$", "\nENDMDL\nATOM\n"}}),
                         testing::PrintToStringParamName());

} // namespace
} // namespace halite
