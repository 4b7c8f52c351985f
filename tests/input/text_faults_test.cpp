// Faulty text input is refused or warned of, by its place and its cause.
#include "tests/input/mixture.hpp"
#include "tests/input/refusal.hpp"

namespace halite {
namespace {

using testing::HasSubstr;

struct Fault {
    std::string file, old, replacement;
    std::string place, cause; ///< parts of the message
};

std::string repeated(const std::string& text, int times)
{
    std::string all;
    for (int k = 0; k < times; k++) all += fmt::format(fmt::runtime(text), k, k + 1, k + 2);
    return all;
}

void expectRefusals(const std::vector<Fault>& faults)
{
    for (const Fault& fault : faults)
        EXPECT_THAT([&] { Mixture().edit(fault.file, fault.old, fault.replacement).read(); },
                    isRefusedWith(fault.place, fault.cause))
            << fault.replacement.substr(0, 80);
}

TEST(TextFaults, InSettings)
{
    const std::string mdp = "grompp.mdp";
    expectRefusals(
        {{mdp, "= 500", "500", "grompp.mdp:3", "KEY = VALUE"},
         {mdp, "= 500", "= 5e2", "grompp.mdp:3", "whole number"},
         {mdp, "0.0005", "0,0005", "grompp.mdp:2", "not '0,0005'"},
         {mdp, "0.0005", "0.5 fs", "grompp.mdp:2", "takes one value"},
         {mdp, "0.0005", "-1", "grompp.mdp:2", "must be positive"},
         {mdp, "ld-seed", "D_T", "grompp.mdp:5", "also set on line 2"},
         {mdp, "ld-seed", "nstxtcout", "grompp.mdp:5", "also set on line 33"},
         {mdp, "V-rescale", "vrescal", "grompp.mdp:14", "did you mean 'V-rescale'?"},
         {mdp, "= 0.5 1", "= 0.5", "grompp.mdp:17", "one for each of tc-grps"},
         {mdp, "non-Protein", "Water", "grompp.mdp:16", "leaves out 13, from atom 9 (C1 of a SIT)"},
         {mdp, "Water SIT", "Water non-Protein", "grompp.mdp:30", "atom 21 twice"},
         {mdp, "Water SIT", "Watter", "grompp.mdp:30", "did you mean 'Water'?"},
         {mdp, "= 1 2", "= 1", "grompp.mdp:27", "needs 2 value(s)"},
         {mdp, "0 2 4", "0 4 2", "grompp.mdp:21", "in order"},
         {mdp, "0.15", "1e-9", "grompp.mdp:10", "gives no mesh"},
         {mdp, "ld-seed                = 1", "gen-vel = yes", "grompp.mdp:5", "turn one off"},
         {mdp, "ld-seed                = 1", "mass-repartition-factor = 7", "topol.top:5", "cannot be raised"},
         {mdp, "define", std::string("d\0e\0", 4), "grompp.mdp", "UTF-16"}});
}

TEST(TextFaults, InTopologies)
{
    const std::string top = "topol.top";
    expectRefusals(
        {{"types.itp", "N C 1 0.14", "N MCH4 1 0.14", "types.itp:19 (included from topol.top:2)",
          "did you mean 'MCH3'?"},
         {"types.itp", "0.15 2.5e5", "0,15 2.5e5", "types.itp:18", "decimal point"},
         {"types.itp", "C O 2 10", "C C C N 9 0 7 3\nC O 2 10", "types.itp:33", "must be together"},
         {top, "types.itp", "type.itp", "topol.top:2", "cannot find \"type.itp\""},
         {top, "#ifdef POSRES", "#if 1", "topol.top:53", "is none of"},
         {top, "#ifdef POSRES", "#ifdef POSRES\n#error Use new.itp; this is old", "topol.top:54",
          "Use new.itp; this is old"},
         {top, "#ifdef POSRES", "#warning Use new.itp", "topol.top:53", "Use new.itp"},
         {top, "#ifdef POSRES", "", "topol.top:57", "no #ifdef"},
         {top, "[ angles ]", "[ angels ]", "topol.top:29", "did you mean 'angles'?"},
         {top, "[ system ]", "[ atomtypes ]", "must come before", "topol.top:5"},
         {top, " 6 O2", " 6 o2", "topol.top:12", "did you mean 'O2'?"},
         {top, " 6 O2", " 7 O2", "topol.top:12", "must be atom 6"},
         {top, "3 4 1\n", "3 7 1\n", "topol.top:18", "[ bonds ] function 1 with the atom types C H"},
         {top, "3 4 1\n", "3 9 1\n", "topol.top:18", "no atom 9"},
         {top, "3 4 1\n", "3 3 1\n", "topol.top:18", "named twice"},
         {top, "3 4 1\n", "3 4 1 0.1\n", "topol.top:18", "takes 2 parameter(s)"},
         {top, "3 4 1\n", "3 4 12\n", "topol.top:18", "no function 12"},
         {top, "180 4 2", "180 4 2.5", "topol.top:44", "whole number"},
         {top, "14.5", "0", "topol.top:5", "has a mass of 0"},
         {top, "9 1 2 1 118 300", "", "topol.top:", "needs an angle 9 1 2"},
         {top, "1 4 2 0.14", "1 4 2 0.14\n4 6 1 0.1", "topol.top:", "cannot be constrained"},
         {top, "7 1 2 2 0.1", "6 1 2 2 0.1", "topol.top:", "already a site"},
         {top, "0.1 0.1633", "0.1 0.3", "topol.top:", "no triangle"},
         {top, "Sites 1\nSOL", "Site 1\nSOL", "topol.top:", "did you mean 'Sites'?"},
         {top, "SOL   2", "SOL 3", "conf.gro", "27 atoms, but the [ molecules ] of topol.top add up to 30"}});
}

TEST(TextFaults, InCoordinatesAndGroups)
{
    expectRefusals({{"conf.gro", "27\n", "26\n", "conf.gro:29", "the box should be here"},
                    {"conf.gro", "27\n", "28\n", "conf.gro:30", "fixed columns"},
                    {"conf.gro", "CA    2 ", "CA    2  ", "conf.gro:4", "fixed columns"},
                    {"conf.gro", "   1.100", "     nan", "conf.gro:3", "not 'nan'"},
                    {"conf.gro", "4.50000", "0.00000", "conf.gro", "no volume"},
                    {"conf.gro", "   1.100", "   2.100", "topol.top", "exclude each other"},
                    {"index.ndx", "\n27\n", "\n28\n", "index.ndx:13", "no atom 28"},
                    {"index.ndx", "1 2 3", "1-3", "index.ndx:2", "whole number"}});
    Mixture mixture;
    mixture.input.restraints.reset();
    EXPECT_THAT([&] { mixture.read(); }, isRefusedWith("position restraints", "-r must name"));
}

TEST(TextFaults, PastTheLimits)
{
    const std::string top = "topol.top", start = "; One";
    const std::string star = "[ moleculetype ]\nStar 2\n[ atoms ]\n1 C 1 S C 1\n" + repeated("{2} C 1 S C 1\n", 1001) +
                             "[ bonds ]\n" + repeated("1 {2}\n", 1001);
    expectRefusals(
        {{"types.itp", "; A", "#include \"topol.top\"\n;", "types.itp:1 (included from topol.top:2", "includes itself"},
         {top, start, repeated("#define M{0} M{1} M{1}\n", 60) + "M0\n;", "topol.top:61", "run away"},
         {top, start, repeated("#define M{0} M{1}\n", 100) + "M0\n;", "topol.top:101", "64 deep"},
         {top, "SOL   2", "SOL 1000000000", "topol.top:", "the limit is 2147483647"},
         {top, "SOL   2", "SOL 700000000", "conf.gro", "add up to 2100000021"},
         {top, "[ system ]", star + "[ molecules ]\nStar 1\n[ system ]", "topol.top:", "the limit is 1000"},
         {"conf.gro", "27\n", "2000000000\n", "conf.gro:30", "must hold a number"}});

    Mixture doubling;
    for (int k = 0; k <= 40; k++)
        doubling.files[std::to_string(k)] = k < 40 ? repeated(fmt::format("#include \"{}\"\n", k + 1), 2) : "";
    EXPECT_THAT([&] { doubling.edit(top, start, "#include \"0\"\n;").read(); }, isRefusedWith("run away"));
}

TEST(TextFaults, WarningsStopTheInputUnlessTheyArePassed)
{
    const std::string mdp = "grompp.mdp";
    for (const auto& [file, old, replacement, place, cause] : std::vector<Fault>{
             {mdp, "nsteps", "nstesp", "grompp.mdp:3", "did you mean 'nsteps'?"},
             {mdp, "ld-seed                = 1", "rotaton = yes", "grompp.mdp:5", "did you mean 'rotation'?"},
             {mdp, "-DPOSRES", "-DPOSRE", "grompp.mdp:1", "no use of POSRE"},
             {mdp, "-DPOSRES", "POSRES", "grompp.mdp:1", "-DNAME"},
             {mdp, "V-rescale", "Berendsen", "grompp.mdp:14", "wrong fluctuations"},
             {mdp, "= all", "= no", "grompp.mdp:23", "refcoord-scaling"},
             {mdp, "= 4\n", "= 0.5\n", "grompp.mdp:23", "too seldom"},
             {"topol.top", "0.25 100", "0.25 1e8", "grompp.mdp:2",
              "atoms 1 (N) and 3 (C) of Chain swings once in 3.1 time steps"},
             {"topol.top", "NA 1 0 23", "NA 1 1 23", "topol.top", "net charge is 1,"},
             {"topol.top", "#ifdef POSRES", "#ifdef POSRES ; restrain", "topol.top:53", "grompp would miss"},
             {"types.itp", "N C 1 0.14", "C C 1 0.14 1\nN C 1 0.14", "types.itp:19", "replace earlier"},
             {"conf.gro", " HA ", " HX ", "conf.gro", "atom 7 (HA of GLY 8 in Chain) is called HX"}}) {
        Mixture mixture;
        mixture.edit(file, old, replacement);
        EXPECT_THAT([&] { mixture.read(); }, isRefusedWith("1 warning(s)", "-maxwarn 1")) << replacement;
        mixture.input.allowedWarnings = 1;
        mixture.read();
        EXPECT_THAT(mixture.remarks.text(), testing::AllOf(HasSubstr("Warning: " + place), HasSubstr(cause)));
    }
}

TEST(TextFaults, WhatIsPassedOverIsNoted)
{
    Mixture mixture;
    mixture.edit("topol.top", "2 3 1\n", "2 3 1 shrot_bond\n").read();
    EXPECT_THAT(mixture.remarks.text(), HasSubstr("Note: topol.top:17: 'shrot_bond' is neither a number nor a macro"));
}

} // namespace
} // namespace halite
