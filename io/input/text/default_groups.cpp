#include "io/input/text/index_groups.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

namespace halite::text {
namespace {

/// The class of each residue, such as "protein", by its name. Both are in lower case.
using ResidueKinds = std::map<std::string, std::string>;

ResidueKinds usualResidues()
{
    ResidueKinds kinds;
    const auto add = [&](const char* kind, std::string_view names, std::string_view prefix = "",
                         std::string_view suffix = "") {
        for (const std::string_view name : Line({}, names).words)
            kinds[fmt::format("{}{}{}", prefix, name, suffix)] = kind;
    };
    for (const char* const terminus : {"", "n", "c"})
        add("protein",
            "ala arg asn asp asph cys cys2 dab gln glu gluh gly hid hie hip hisd hise hish hyp ile leu lys lysn "
            "met orn phe pro ser thr trp tyr val",
            terminus);
    add("protein",
        "argn ash asn1 asp1 aspp cym cyn cys1 cysh cyx glh glup his his1 hisa hisb hisp hsd hse hsp lsn lyn lyp "
        "lysh pheh pheu phl trph trpu tyrh tyru");                           // other protonations and spellings
    add("protein", "abu aib dala meleu meval pglu ace ct3 nac nh2 nhe nme"); // rarer residues, and caps
    for (const char* const end : {"", "3", "5", "n"}) {
        add("dna", "a c g t", "d", end);
        add("rna", "a c g t u", "r", end);
    }
    add("rna", "a c g u");
    add("water", "hoh ohh sol t3h t3p t4p t5p tip wat");
    add("ion", "br ca cal cl cl- cs cu cu1 f i ib+ k li mg na na+ oh rb zn");
    return kinds;
}

ResidueKinds readResidueKinds(const Source& source)
{
    ResidueKinds kinds;
    for (LineReader lines(source); lines.next();)
        if (const Line line(lines.place(), withoutComment(lines.text())); line.size() > 0)
            kinds.try_emplace(lowerCase(line.words[0]), lowerCase(line.word(1, "the kind of residue")));
    return kinds;
}

/// The properties of an atom that decide its default groups. The kind and the name are in lower case.
struct Traits {
    std::string residue, kind;
    std::string name; ///< of the atom, without the digits that it may start with

    bool isNamed(std::initializer_list<std::string_view> names) const { return std::ranges::count(names, name) > 0; }
    bool isHydrogen() const { return name.starts_with('h'); }
    bool isInMainChain() const { return isNamed({"n", "ca", "c", "o", "o1", "o2", "oc1", "oc2", "ot", "oxt"}); }
    bool isInSideChain() const { return !isInMainChain() && !isNamed({"h", "h1", "h2", "h3", "hn"}); }
    bool isDummyMass() const
    {
        return isNamed({"mn1", "mn2", "mcb1", "mcb2", "mcg1", "mcg2", "mcd1", "mcd2", "mce1", "mce2", "mnz1", "mnz2"});
    }
};

using Test = std::function<bool(const Traits&)>;

std::vector<std::pair<std::string, Test>> standardTests()
{
    const auto isOf = [](const char* kind) -> Test { return [=](const Traits& atom) { return atom.kind == kind; }; };
    const auto protein = [](auto test) -> Test {
        return [=](const Traits& atom) { return atom.kind == "protein" && test(atom); };
    };
    return {{"System", [](const Traits&) { return true; }},
            {"Protein", isOf("protein")},
            {"Protein-H", protein([](const Traits& atom) { return !atom.isHydrogen(); })},
            {"C-alpha", protein([](const Traits& atom) { return atom.name == "ca"; })},
            {"Backbone", protein([](const Traits& atom) { return atom.isNamed({"n", "ca", "c"}); })},
            {"MainChain", protein([](const Traits& atom) { return atom.isInMainChain(); })},
            {"MainChain+Cb", protein([](const Traits& atom) { return atom.isInMainChain() || atom.name == "cb"; })},
            {"MainChain+H", protein([](const Traits& atom) { return !atom.isInSideChain(); })},
            {"SideChain", protein([](const Traits& atom) { return atom.isInSideChain(); })},
            {"SideChain-H", protein([](const Traits& atom) { return atom.isInSideChain() && !atom.isHydrogen(); })},
            {"Prot-Masses", protein([](const Traits& atom) { return !atom.isDummyMass(); })},
            {"non-Protein", std::not_fn(isOf("protein"))},
            {"DNA", isOf("dna")},
            {"RNA", isOf("rna")},
            {"Water", isOf("water")},
            {"SOL", isOf("water")},
            {"non-Water", std::not_fn(isOf("water"))},
            {"Ion", isOf("ion")},
            {"Water_and_ions", [](const Traits& atom) { return atom.kind == "water" || atom.kind == "ion"; }},
            {"Other", isOf("other")}};
}

/// The traits of the atoms of each molecule type.
class Census {
public:
    Census(const Topology& topology, const ResidueKinds& kinds) : topology_(topology)
    {
        for (const MoleculeType& type : topology.moleculeTypes) {
            std::vector<Traits>& ofType = traits_.emplace_back();
            for (const Atom& atom : type.atoms) {
                const std::string& residue = type.residues[atom.residue].name;
                const auto known = kinds.find(lowerCase(residue));
                const std::string_view name(std::ranges::find_if_not(atom.name, isDigit), atom.name.end());
                ofType.push_back({residue, known == kinds.end() ? "other" : known->second, lowerCase(name)});
            }
        }
    }

    bool hasAny(const Test& test) const
    {
        return std::ranges::any_of(traits_, [&](const auto& ofType) { return std::ranges::any_of(ofType, test); });
    }

    std::vector<int> select(const Test& test) const
    {
        std::vector<std::vector<int>> chosen(traits_.size());
        for (std::size_t type = 0; type < traits_.size(); type++)
            for (int atom = 0; atom < std::ssize(traits_[type]); atom++)
                if (test(traits_[type][atom])) chosen[type].push_back(atom);
        std::vector<int> atoms;
        topology_.forEachMolecule([&](int type, int first) {
            for (const int atom : chosen[type]) atoms.push_back(first + atom);
        });
        return atoms;
    }

    /// The names of the residues and residue classes other than polymers and water.
    std::set<std::string> otherNames() const
    {
        std::set<std::string> names;
        for (const std::vector<Traits>& ofType : traits_)
            for (const Traits& atom : ofType)
                if (atom.kind != "protein" && atom.kind != "dna" && atom.kind != "rna" && atom.kind != "water")
                    names.insert({atom.residue, atom.kind});
        return names;
    }

private:
    const Topology& topology_;
    std::vector<std::vector<Traits>> traits_;
};

} // namespace

std::vector<IndexGroup> defaultGroups(const Topology& topology, const Source* residueTypes)
{
    const auto census =
        std::make_shared<Census>(topology, residueTypes ? readResidueKinds(*residueTypes) : usualResidues());
    std::vector<IndexGroup> groups;
    const auto add = [&](const std::string& name, const Test& test) {
        groups.push_back({name, [=] { return census->select(test); }});
    };
    for (const auto& [name, test] : standardTests())
        if (census->hasAny(test)) add(name, test);
    for (const std::string& name : census->otherNames())
        add(name, [=](const Traits& atom) { return atom.residue == name || atom.kind == name; });
    return groups;
}

} // namespace halite::text
