// A run that release 0.1.0 began goes on, and appends to that release's files.
#include "tests/app/production.hpp"

namespace halite {
namespace {

using testing::DoubleNear, testing::HasSubstr, testing::Pointwise, testing::StartsWith;

class FirstRelease : public Production {
protected:
    void SetUp() override
    {
        Production::SetUp();
        std::filesystem::copy(HALITE_APP_TESTS "/release_0.1.0", folder.path());
    }

    std::vector<double> positionsInH5md(const std::string& file) const
    {
        std::istringstream numbers(shell("h5dump -y -m %.7f -o x.txt -d /particles/system/position/value " + file +
                                         " >/dev/null\n"
                                         "tr , ' ' <x.txt"));
        return {std::istream_iterator<double>(numbers), {}};
    }

    /// The release had only the input's split. Another build rounds in another way, and that grows little in 40 steps.
    void expectTheUnbrokenRun() const
    {
        run("-conf conf -split input -reprod -o whole.h5md", 1, "whole");
        for (const char* file : {"md.xtc", "md.edr", "md.log"}) EXPECT_EQ(stepsIn(file), multiples(10, 40)) << file;
        for (const char* term : {"Potential", "Kinetic-En.", "Conserved-En."})
            EXPECT_THAT(series("md.edr", term), Pointwise(DoubleNear(0.02), series("whole.edr", term))) << term;

        const std::vector<StoredFrame> got = frames("md.xtc"), wanted = frames("whole.xtc");
        ASSERT_EQ(got.size(), wanted.size());
        for (std::size_t k = 0; k < got.size(); k++)
            for (std::size_t atom = 0; atom < 36; atom++) // XTC rounds each coordinate to 0.001 nm
                EXPECT_LT(norm(got[k].positions.at(atom) - wanted[k].positions.at(atom)), 2e-3) << k << " " << atom;
    }
};

TEST_F(FirstRelease, ItsRunGoesOnFromTheStateFile)
{
    const std::string head = folder.read("md.log").substr(0, 1000);
    EXPECT_THAT(run("-conf conf -split input -reprod -o md.h5md -cpi"),
                HasSubstr("Continuing from md.state.h5 at step 20"));
    EXPECT_THAT(folder.read("md.log"), StartsWith(head));
    expectTheUnbrokenRun();
    EXPECT_EQ(stepsIn("md.h5md"), multiples(10, 40));
    EXPECT_THAT(positionsInH5md("md.h5md"), testing::AllOf(testing::SizeIs(5 * 36 * 3),
                                                           Pointwise(DoubleNear(1e-4), positionsInH5md("whole.h5md"))));
}

TEST_F(FirstRelease, ItsRunGoesOnFromTheCptAlone)
{
    shell("rm md.state.h5");
    EXPECT_THAT(run("-conf conf -split input -reprod -cpi"), HasSubstr("Continuing from md.cpt at step 20"));
    expectTheUnbrokenRun();
}

} // namespace
} // namespace halite
