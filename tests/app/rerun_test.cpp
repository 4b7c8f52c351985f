// -rerun keeps one engine for many frames, and no frame may show a trace of the one before.
#include "tests/app/production.hpp"

namespace halite {
namespace {

using RerunOfWater = Production;

TEST_F(RerunOfWater, UnrelatedFramesHaveTheEnergiesOfSingleEvaluations)
{
    prepare({{"fourier-nx", "20"}, {"fourier-ny", "20"}, {"fourier-nz", "20"}});
    // The first four share an engine. The fifth is too thin for it, and the sixth too dense for the fifth's.
    const std::array edits{"",
                           "-scale 1.1 1 1.05 -translate 0.9 0.3 0.5",
                           "-scale 0.97 -translate -0.4 1.1 0",
                           "-box 2.1 2.2 2.3 -angles 80 85 75",
                           "-scale 1.6",
                           "-translate 0.5 0.5 0.5"};
    std::vector<double> wanted;
    for (const char* edit : edits) {
        shell(fmt::format("gmx -nobackup editconf -f conf.gro -o frame.gro {} && cat frame.gro >>frames.gro", edit));
        const CommandResult single = halite("energy -conf frame -n -maxwarn 2 -nb cpu -ntomp 1 -json single.json");
        ASSERT_EQ(single.status, 0) << single.output;
        wanted.push_back(summary("single")["energies"]["Potential"]);
    }
    for (const int ranks : {1, 2}) {
        run("-rerun frames.gro", ranks);
        const std::vector<double> got = series("md.edr", "Potential");
        ASSERT_EQ(got.size(), wanted.size());
        // Sums in float, in another order.
        for (std::size_t k = 0; k < got.size(); k++)
            EXPECT_NEAR(got[k], wanted[k], 0.05 + 1e-5 * std::abs(wanted[k])) << edits.at(k) << " on " << ranks;
        EXPECT_THAT(folder.read("md.log"), testing::ContainsRegex("Pair kernel +[^ \n]"));
    }

    shell("gmx -nobackup editconf -f conf.gro -o frame.gro -scale 0.7 && cat conf.gro frame.gro >frames.gro");
    expectRefusal("run -deffnm md -rerun frames.gro -nb cpu -ntomp 1", "exceeds half the box");
}

} // namespace
} // namespace halite
