#include "io/output/gro.hpp"
#include "tests/output/checks.hpp"

#include <limits>
#include <random>

namespace halite {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

constexpr int peptide = 0, water = 1, ion = 2;
constexpr Box triclinicBox{{4, 0, 0}, {1, 5, 0}, {-1.5, 2, 6}};

Topology topologyOf(std::vector<MoleculeBlock> blocks)
{
    return {.title = "Two\nlines",
            .moleculeTypes = {{.name = "Peptide",
                               .atoms = {{"CA", 0}, {"LONGATOM", 1}},
                               .residues = {{"ALA", 7}, {"LONGRES", 9}}},
                              {.name = "Water", .atoms = {{"OW"}, {"HW1"}, {"HW2"}}, .residues = {{"SOL", 1}}},
                              {.name = "Sodium", .atoms = {{"NA"}}, .residues = {{"NA", 42}}}},
            .blocks = std::move(blocks)};
}

std::vector<std::string> writtenLines(const Topology& topology)
{
    const Scratch scratch;
    writeGro(scratch / "md.gro", topology, rectangularBox(1, 2, 3), std::vector<Vec3>(topology.atomCount()), {});
    return linesOf(scratch.read("md.gro"));
}

TEST(Gro, KeepsToItsColumns)
{
    const Scratch scratch;
    const std::vector<Vec3> positions{{1.2344F, -0.0016F, 0}, {9999.999F, -999.999F, 12}};
    const std::vector<Vec3> velocities{{0.12346F, -1, 0}, {999.9999F, -99.9999F, 2}};
    writeGro(scratch / "md.gro", topologyOf({{peptide, 1}}), triclinicBox, positions, velocities);
    EXPECT_EQ(scratch.read("md.gro"),
              "Two lines\n"
              "    2\n"
              "    7ALA     CA    1   1.234  -0.002   0.000  0.1235 -1.0000  0.0000\n"
              "    9LONGRLONGA    29999.999-999.999  12.000999.9999-99.9999  2.0000\n"
              "   4.00000   5.00000   6.00000   0.00000   0.00000   1.00000   0.00000  -1.50000   2.00000\n");
}

TEST(Gro, CountsSmallMoleculesOnFromTheHighestResidue)
{
    const std::vector<std::string> lines = writtenLines(topologyOf({{ion, 1}, {peptide, 2}, {water, 2}, {ion, 1}}));
    std::vector<int> numbers;
    for (std::size_t i = 2; i + 1 < lines.size(); ++i) numbers.push_back(std::stoi(lines[i].substr(0, 5)));
    EXPECT_THAT(numbers, ElementsAre(10, 7, 9, 7, 9, 11, 11, 11, 12, 12, 12, 13));
}

TEST(Gro, LoneMoleculeKeepsItsNumber)
{
    EXPECT_THAT(writtenLines(topologyOf({{ion, 1}})),
                ElementsAre("Two lines", "    1", "   42NA      NA    1   0.000   0.000   0.000",
                            "   1.00000   2.00000   3.00000"));
}

TEST(Gro, NumbersWrapAt100000)
{
    const std::vector<std::string> lines = writtenLines(topologyOf({{ion, 100'002}}));
    ASSERT_EQ(lines.size(), 100'005U);
    EXPECT_EQ(lines[1], "100002");
    const auto lineOfAtom = [&](int number) { return lines[number + 1]; };
    EXPECT_THAT(lineOfAtom(99'990), StartsWith("99999NA      NA99990   0.000"));
    EXPECT_THAT(lineOfAtom(99'991), StartsWith("    0NA      NA99991   0.000"));
    EXPECT_THAT(lineOfAtom(100'000), StartsWith("    9NA      NA    0   0.000"));
    EXPECT_THAT(lineOfAtom(100'002), StartsWith("   11NA      NA    2   0.000"));
}

TEST(Gro, RefusesValuesThatWouldShiftColumns)
{
    const Scratch scratch;
    const auto writing = [&](Vec3 position, Vec3 velocity) {
        return [=, &scratch] {
            writeGro(scratch / "md.gro", topologyOf({{ion, 1}}), triclinicBox, {&position, 1}, {&velocity, 1});
        };
    };
    EXPECT_THAT(writing({0, -1000, 0}, {}), failsOn("md.gro", "position (0, -1000, 0) of atom 1"));
    EXPECT_THAT(writing({}, {1000, 0, 0}), failsOn("md.gro", "velocity (1000, 0, 0) of atom 1"));
    EXPECT_THAT(writing({0, 0, std::numeric_limits<float>::quiet_NaN()}, {}), failsOn("md.gro", "nan"));
}

TEST(Gro, ReportsAFullDisk)
{
    EXPECT_THAT([] { writeGro("/dev/full", topologyOf({{ion, 1}}), triclinicBox, std::vector<Vec3>(1), {}); },
                failsOn("/dev/full", "No space left"));
}

using GromacsReadsGro = GromacsReads;

TEST_F(GromacsReadsGro, AndWritesTheSame100002AtomsBack)
{
    const Topology topology = topologyOf({{peptide, 3}, {water, 33'332}});
    std::mt19937 engine(1);
    std::uniform_real_distribution<float> uniform(-20, 20);
    std::vector<Vec3> positions(100'002), velocities(100'002);
    for (Vec3& position : positions) position = {uniform(engine), uniform(engine), uniform(engine)};
    for (Vec3& velocity : velocities) velocity = {uniform(engine), uniform(engine), uniform(engine)};
    writeGro(scratch / "md.gro", topology, triclinicBox, positions, velocities);

    gmx("editconf -f md.gro -o copy.gro");
    const std::vector<std::string> written = linesOf(scratch.read("md.gro")), copy = linesOf(scratch.read("copy.gro"));
    ASSERT_EQ(copy.size(), written.size());
    for (std::size_t i = 0; i < written.size(); ++i) ASSERT_EQ(copy[i], written[i]);
}

} // namespace
} // namespace halite
