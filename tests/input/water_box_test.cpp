#include "core/base/units.hpp"
#include "io/input/water_box.hpp"
#include "tests/input/refusal.hpp"
#include "tests/input/sample.hpp"

#include <sstream>

namespace halite {
namespace {

double massOf(const System& water, std::size_t atom)
{
    return water.model.topology.moleculeTypes[0].atoms[atom % 3].mass;
}

class WaterBoxOfSize : public testing::TestWithParam<int> {};

TEST_P(WaterBoxOfSize, HasThatManyAtomsAtTheDensityOfWater)
{
    const System water = waterBox(GetParam());
    const int atomCount = water.model.topology.atomCount();
    ASSERT_EQ(water.positions.size(), atomCount);
    // The box grows by whole layers of cells of 24 atoms, so it can be off by half a layer.
    EXPECT_NEAR(atomCount, GetParam(), 0.6 * atomCount / std::cbrt(atomCount / 24.0));
    EXPECT_NEAR(atomCount / 3.0 * 18.0154 / water.box.volume() * kilogramsPerCubicMetre, 997, 0.01);
    EXPECT_EQ(water.model.origin, "-water " + std::to_string(GetParam()));
}

TEST_P(WaterBoxOfSize, HasACutoffAndMeshThatFit)
{
    const System water = waterBox(GetParam());
    const InteractionSettings& interactions = water.model.settings.interactions;
    EXPECT_EQ(interactions.coulombCutoff, GetParam() < 1400 ? 0.8 : 0.9);
    EXPECT_GT(longestCutoff(water.box), interactions.coulombCutoff + 0.1);
    constexpr std::int64_t powersOfSmallPrimes = 256LL * 243 * 125 * 49;
    for (int d = 0; d < 3; ++d) {
        EXPECT_THAT(faceDistances(water.box)[d] / interactions.pmeMesh[d],
                    testing::AllOf(testing::Gt(0.1), testing::Le(0.12)));
        EXPECT_EQ(powersOfSmallPrimes % interactions.pmeMesh[d], 0);
    }
}

TEST_P(WaterBoxOfSize, IsRigidAndAtRestAt300Kelvin)
{
    const System water = waterBox(GetParam());
    const Settle& settle = water.model.topology.moleculeTypes[0].settles.at(0);
    Vec3d momentum{};
    double twiceKinetic = 0;
    for (std::size_t atom = 0; atom < water.positions.size(); ++atom) {
        const std::size_t next = atom % 3 == 2 ? atom - 2 : atom + 1;
        const Vec3 bond = water.positions[next] - water.positions[atom];
        // The tolerances are those of floats near 10 nm.
        ASSERT_NEAR(norm(bond), atom % 3 == 1 ? settle.lengthHH : settle.lengthOH, 2e-6);
        ASSERT_NEAR(dot(bond, water.velocities[next] - water.velocities[atom]), 0, 2e-5);
        momentum += massOf(water, atom) * water.velocities[atom].as<double>();
        twiceKinetic += massOf(water, atom) * norm2(water.velocities[atom].as<double>());
    }
    const double degreesOfFreedom = 2.0 * double(water.positions.size()) - 3;
    EXPECT_EQ(water.model.settings.thermostat.groups.at(0).degreesOfFreedom, degreesOfFreedom);
    EXPECT_NEAR(twiceKinetic / (degreesOfFreedom * boltzmann), 300, 1e-3);
    EXPECT_LT(norm(momentum) / double(water.positions.size()), 1e-6);
}

INSTANTIATE_TEST_SUITE_P(Atoms, WaterBoxOfSize, testing::Values(648, 1000, 1500, 5000, 100'000));

TEST(WaterBox, RefusesTooFewAtoms)
{
    EXPECT_THAT([] { waterBox(647); }, isRefusedWith("-water 647", "at least 648"));
    EXPECT_THAT([] { waterBox(-3); }, isRefusedWith("at least 648"));
}

TEST(WaterBox, IsTheSameEveryTime)
{
    EXPECT_EQ(waterBox(1000).positions, waterBox(1000).positions);
    EXPECT_EQ(waterBox(1000).velocities, waterBox(1000).velocities);
}

TEST(WaterBox, ObeysTheIceRulesAndHasNoDipole)
{
    const System water = waterBox(1000);
    const std::vector<Vec3>& positions = water.positions;
    const BoxF box = water.box.as<float>();
    Vec3 dipole{}; // in units of the hydrogen's charge
    for (std::size_t oxygen = 0; oxygen < positions.size(); oxygen += 3) {
        int own = 0, accepted = 0;
        for (std::size_t hydrogen = 0; hydrogen < positions.size(); ++hydrogen)
            if (hydrogen % 3 != 0 && norm(box.nearestImage(positions[hydrogen] - positions[oxygen])) < 0.22)
                ++(hydrogen / 3 == oxygen / 3 ? own : accepted);
        ASSERT_EQ(own, 2);
        ASSERT_EQ(accepted, 2);
        dipole += positions[oxygen + 1] + positions[oxygen + 2] - 2 * positions[oxygen];
    }
    // Less than molecules that point anywhere would have.
    EXPECT_LT(norm(dipole), 0.115 * std::sqrt(double(positions.size()) / 3));
}

std::string groText(const System& water)
{
    std::string text = fmt::format("water\n{}\n", water.positions.size());
    for (std::size_t atom = 0; atom < water.positions.size(); ++atom) {
        const Vec3 x = water.positions[atom], v = water.velocities[atom];
        text += fmt::format("{:5}SOL  {:>5}{:5}{:11.6f}{:11.6f}{:11.6f}{:11.7f}{:11.7f}{:11.7f}\n", atom / 3 + 1,
                            water.model.topology.moleculeTypes[0].atoms[atom % 3].name, atom + 1, x.x, x.y, x.z, v.x,
                            v.y, v.z);
    }
    return text + fmt::format("{} {} {}\n", water.box.a.x, water.box.b.y, water.box.c.z);
}

/// The box with GROMACS's own SPC/E and the same thermostat, for 0.2 ps.
GromppInput forGromacs(const System& water)
{
    return {
        .mdp =
            "dt = 0.002\nnsteps = 100\nnstcalcenergy = 2\nnstenergy = 2\ncoulombtype = PME\n"
            "rcoulomb = 0.8\nrvdw = 0.8\ntcoupl = v-rescale\ntc-grps = System\nref-t = 300\ntau-t = 0.1\nld-seed = 1\n",
        .top = fmt::format("#include \"gromos54a7.ff/forcefield.itp\"\n#include \"gromos54a7.ff/spce.itp\"\n"
                           "[ system ]\nwater\n[ molecules ]\nSOL {}\n",
                           water.positions.size() / 3),
        .gro = groText(water)};
}

using WaterBoxInGromacs = WithGromacs;

TEST_F(WaterBoxInGromacs, HasTheSameParameters)
{
    const System water = waterBox(648);
    const Topology &ours = water.model.topology, theirs = throughGrompp(forGromacs(water)).model.topology;
    const MoleculeType &ourType = ours.moleculeTypes[0], &theirType = theirs.moleculeTypes[0];
    for (int i = 0; i < 3; ++i) {
        EXPECT_FLOAT_EQ(ourType.atoms[i].mass, theirType.atoms[i].mass);
        EXPECT_FLOAT_EQ(ourType.atoms[i].charge, theirType.atoms[i].charge);
        const LjPair& pair = theirs.lj(theirType.atoms[0].ljType, theirType.atoms[i].ljType);
        EXPECT_THAT(ours.lj(ourType.atoms[0].ljType, ourType.atoms[i].ljType),
                    testing::FieldsAre(testing::FloatEq(pair.c6), testing::FloatEq(pair.c12)));
    }
    EXPECT_EQ(ourType.exclusions, theirType.exclusions);
    EXPECT_FLOAT_EQ(ourType.settles[0].lengthOH, theirType.settles.at(0).lengthOH);
    EXPECT_NEAR(ourType.settles[0].lengthHH, theirType.settles.at(0).lengthHH, 5e-6); // they give five decimals
}

TEST_F(WaterBoxInGromacs, StaysNearItsTemperature)
{
    const Scratch folder;
    grompp(folder, forGromacs(waterBox(1000)));
    const CommandResult run = folder.run("gmx mdrun -nt 1 -nb cpu && echo Temperature | gmx energy -xvg none");
    ASSERT_EQ(run.status, 0) << run.output;
    std::vector<double> temperatures;
    std::istringstream table(folder.read("energy.xvg"));
    for (double time = 0, temperature = 0; table >> time >> temperature;) temperatures.push_back(temperature);
    ASSERT_EQ(temperatures.size(), 51);
    // Melting takes heat faster than the thermostat gives it, by up to 40 K, and the noise at this size is 10 K.
    // A perfect lattice would fall to 160 K.
    EXPECT_THAT(temperatures, testing::Each(testing::AllOf(testing::Gt(220), testing::Lt(350))));
}

} // namespace
} // namespace halite
