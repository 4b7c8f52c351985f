// A small input with one of everything that Halite builds: a chain of six atoms, two waters and an ion.
#pragma once

#include "io/file_access.hpp"
#include "io/input/tpr.hpp"
#include "tests/support/grompp.hpp"

#include <gtest/gtest.h>

namespace halite {

inline constexpr const char* sampleTopology = R"(
[ defaults ]
1 1 no 1.0 0.5
[ atomtypes ]
C 12.0 0 A 0.004 9e-6
O 16.0 0 A 0.001 1e-6
H  1.0 0 A 0     0
V  0.0 0 V 0     0
S  0.0 0 S 0     0

[ moleculetype ]
Chain 1
[ atoms ]
1 C 7 ONE C1 1  0.25
2 C 7 ONE C2 2 -0.25
3 C 7 ONE C3 3  0
4 C 9 TWO C4 4  0
5 C 9 TWO C5 5  0
6 O 9 TWO O6 6 -1    15.5
[ bonds ]
1 2 1 0.15 1000 0.2 3000
2 3 1 0.16 2000
3 4 5
[ constraints ]
3 4 2 0.14
4 5 1 0.17
5 6 1 0.18
[ pairs ]
1 4 1 0.002 3e-6
[ angles ]
1 2 3 1 120 400
[ dihedrals ]
1 2 3 4 9 180 5 2
2 3 4 5 3 1 2 3 4 5 6
3 4 5 6 5 2 4 6 8
1 3 2 4 2 30 50
2 4 3 5 4 90 7 3
[ exclusions ]
6 1
; more of Chain

[ moleculetype ]
SOL 2
[ atoms ]
1 O 1 SOL OW  1 -0.8
2 H 1 SOL HW1 1  0.4
3 H 1 SOL HW2 1  0.4
[ settles ]
1 1 0.1 0.1633
[ exclusions ]
1 2 3
2 3

[ moleculetype ]
Ion 0
[ atoms ]
1 C 1 ION NA 1 1 23

[ system ]
A sample
[ molecules ]
Chain 1
SOL 2
Ion 1
)";

inline constexpr const char* sampleCoordinates = R"(A sample
13
    7ONE     C1    1   1.000   1.100   1.200  0.1000 -0.2000  0.3000
    7ONE     C2    2   1.150   1.100   1.200  0.0000  0.0000  0.0000
    7ONE     C3    3   1.230   1.240   1.200  0.0000  0.0000  0.0000
    9TWO     C4    4   1.360   1.240   1.250  0.0000  0.0000  0.0000
    9TWO     C5    5   1.450   1.380   1.280  0.0000  0.0000  0.0000
    9TWO     O6    6   1.600   1.380   1.380  0.0000  0.0000  0.0000
   10SOL     OW    7   0.500   0.500   0.500  0.0000  0.0000  0.0000
   10SOL    HW1    8   0.600   0.500   0.500  0.0000  0.0000  0.0000
   10SOL    HW2    9   0.467   0.594   0.500  0.0000  0.0000  0.0000
   11SOL     OW   10   2.500   2.500   2.500  0.0000  0.0000  0.0000
   11SOL    HW1   11   2.600   2.500   2.500  0.0000  0.0000  0.0000
   11SOL    HW2   12   2.467   2.594   2.500  0.0000  0.0000  0.0000
   12ION     NA   13   2.000   0.250   3.500 -1.5000  0.0000  2.5000
   4.0 4.5 5.0 0 0 1.0 0 0 0
)";

inline constexpr const char* sampleGroups = R"(
[ System ]
1 2 3 4 5 6 7 8 9 10 11 12 13
[ Chain ]
1 2 3 4 5 6
[ Solvent ]
7 8 9 10 11 12 13
[ Water ]
7 8 9 10 11 12
[ Ion ]
13
[ Head ]
1 2 3
[ Tail ]
4 5 6
)";

/// `text` with the first `old` replaced.
inline std::string replaced(std::string text, std::string_view old, std::string_view replacement)
{
    return text.replace(text.find(old), old.size(), replacement);
}

inline GromppInput sample(const std::string& mdp, const std::string& moreOfChain = "")
{
    return {.mdp = "continuation = yes\n" + mdp + "\n",
            .top = replaced(sampleTopology, "; more of Chain", moreOfChain),
            .gro = sampleCoordinates,
            .ndx = sampleGroups};
}

inline std::vector<std::byte> tprBytes(const GromppInput& input, const std::string& program = "gmx")
{
    const Scratch folder;
    const MappedFile file(grompp(folder, input, program));
    return {file.bytes().begin(), file.bytes().end()};
}

inline System throughGrompp(const GromppInput& input, const std::string& program = "gmx")
{
    return parseTpr(tprBytes(input, program), "sample.tpr");
}

/// Empty unless HALITE_NEWEST_GMX names one.
inline std::string newestGromacs()
{
    const char* const program = std::getenv("HALITE_NEWEST_GMX");
    return program ? program : "";
}

/// Debian's gmx, and the newest if there is one.
inline std::vector<std::string> gromacsReleases()
{
    std::vector<std::string> programs{"gmx"};
    if (!newestGromacs().empty()) programs.push_back(newestGromacs());
    return programs;
}

class WithGromacs : public testing::Test {
protected:
    void SetUp() override
    {
        if (!isInstalled("gmx") || !isInstalled("gmx_d")) GTEST_SKIP() << "GROMACS is not installed";
    }
};

} // namespace halite
