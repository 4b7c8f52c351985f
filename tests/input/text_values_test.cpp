// What the installed grompp cannot vouch for: rules that are newer than it, random numbers, and where files are found.
#include "core/base/units.hpp"
#include "tests/input/mixture.hpp"

#include <gmock/gmock.h>

#include <ctime>

namespace halite {
namespace {

using testing::ElementsAre, testing::FloatNear;

std::vector<Term> termsOf(const System& system, TermKind kind)
{
    std::vector<Term> terms = system.model.topology.moleculeTypes[0].terms;
    std::erase_if(terms, [&](const Term& term) { return term.kind != kind; });
    return terms;
}

TEST(TextValues, CouplingIntervalsAreTheLongestSoundOnesThatDivide100)
{
    Mixture mixture;
    mixture.edit("grompp.mdp", "nsttcouple", ";")
        .edit("grompp.mdp", "nstpcouple", ";")
        .edit("grompp.mdp", "0.5 1", "0.15 1");
    const Settings settings = mixture.read().model.settings;
    EXPECT_EQ(settings.thermostat.interval, 50); // 0.15 ps / 5 is 60 steps
    EXPECT_EQ(settings.barostat.interval, 25);   // 4 ps / 200 is 40 steps
}

TEST(TextValues, MassesAreRepartitioned)
{
    const Topology topology =
        Mixture().edit("grompp.mdp", "dt ", "mass-repartition-factor = 3\ndt ").read().model.topology;
    const auto masses = [&](int type) {
        std::vector<float> list;
        for (const Atom& atom : topology.moleculeTypes[type].atoms) list.push_back(atom.mass);
        return list;
    };
    EXPECT_THAT(masses(0),
                testing::Pointwise(FloatNear(1e-5), {12.011, 12.011, 12.011, 14.5, 9.995, 13.983, 3.024, 3.024}));
    EXPECT_THAT(masses(2), testing::Pointwise(FloatNear(1e-5), {11.967, 3.024, 3.024}));
}

TEST(TextValues, MapsGoByResidue)
{
    Mixture mixture;
    mixture.files["types.itp"] +=
        "[ cmaptypes ]\nC-* C-GLY C-GLY N-* C-* 1 2 2 1 2 3 4\nC-* C-ALA C-ALA N-* C-* 1 2 2 5 6 7 8\n";
    mixture.edit("topol.top", "[ exclusions ]", "[ cmap ]\n1 2 3 4 5 1\n[ exclusions ]");
    EXPECT_EQ(termsOf(mixture.read(), TermKind::cmap).at(0).parameters[0], 1);
}

TEST(TextValues, ImpropersAfterTheFirstOfATypeAreOrderedLikeLeap)
{
    Mixture mixture;
    mixture.files["types.itp"] += "X X N C 4 180 4 2\n#define _FF_AMBER_LEAP_ATOM_REORDERING\n";
    mixture.edit("topol.top", "1 3 2 4 4 180 4 2", "7 2 4 3 4\n6 1 4 5 4\n5 4 7 2 4");
    const std::vector<Term> terms = termsOf(mixture.read(), TermKind::periodicImproper);
    EXPECT_THAT(terms.at(0).atoms, ElementsAre(6, 1, 3, 2, 0));
    EXPECT_THAT(terms.at(1).atoms, ElementsAre(0, 5, 3, 4, 0)); // wildcards by number
    EXPECT_THAT(terms.at(2).atoms, ElementsAre(1, 6, 3, 4, 0)); // it matches backwards
}

TEST(TextValues, StateReplacesTheStructure)
{
    Mixture mixture;
    const std::size_t atoms = mixture.read().positions.size();
    mixture.input.state = "state.cpt";
    mixture.state = {rectangularBox(3, 3, 6), std::vector(atoms, Vec3{1, 2, 3}), std::vector(atoms, Vec3{4, 5, 6})};
    const System system = mixture.read();
    EXPECT_EQ(system.positions, mixture.state.positions);
    EXPECT_EQ(system.velocities, mixture.state.velocities);
    EXPECT_EQ(system.model.settings.interactions.pmeMesh, (Int3{20, 20, 40}));
}

TEST(TextValues, IncludesAreFoundBesideThenInFoldersThenInLibraries)
{
    const Mixture mixture;
    const auto massFrom = [&](const std::vector<std::string>& folders) {
        text::Contents contents = mixture.files;
        const std::string types = contents.extract("types.itp").mapped();
        for (const std::string& folder : folders)
            contents[folder + "types.itp"] = types + fmt::format("[ atomtypes ]\nC 1{} 0 A 0 0", folder.size());
        TextInput input = mixture.input;
        input.includeFolders = {"I"};
        input.allowedWarnings = 1;
        text::Files files(contents, {"lib"});
        text::Remarks remarks;
        return readText(input, files, {}, 1, remarks).model.topology.moleculeTypes[0].atoms[0].mass;
    };
    EXPECT_EQ(massFrom({"lib/"}), 14);
    EXPECT_EQ(massFrom({"lib/", "I/"}), 12);
    EXPECT_EQ(massFrom({"lib/", "I/", ""}), 10);
}

/// The mixture's water alone, on a grid.
Mixture water(int molecules, const std::string& mdp)
{
    Mixture mixture;
    mixture.edit("topol.top", "Chain 1\nSites 1\nSOL   2\nNA    1", fmt::format("SOL {}", molecules));
    mixture.files["grompp.mdp"] = "define = -DSTIFFNESS=1\ncoulombtype = PME\n" + mdp;
    mixture.input.index.reset();
    std::string& gro = mixture.files["conf.gro"] = fmt::format("water\n{}\n", 3 * molecules);
    for (int atom = 0; atom < 3 * molecules; atom++) {
        const int k = atom / 3, layer = k / 10000, row = k / 100 % 100;
        gro += fmt::format("{:5}SOL  {:>5}{:5}{:8.3f}{:8.3f}{:8.3f}\n", (k + 1) % 100000,
                           std::array{"OW", "HW1", "HW2"}[atom % 3], (atom + 1) % 100000,
                           0.3 * (k % 100) + 0.1 * (atom % 3), 0.3 * row, 0.3 * layer);
    }
    gro += "30 30 30\n";
    return mixture;
}

TEST(TextValues, VelocitiesAreMaxwellian)
{
    constexpr int molecules = 10000;
    const System system = water(molecules, "gen-vel = yes\ngen-temp = 350\ngen-seed = 5").read();
    std::array<double, 3> twiceKinetic{};
    double fourthMoment = 0;
    Vec3d momentum{};
    for (int atom = 0; const Vec3& velocity : system.velocities) {
        const double mass = system.model.topology.moleculeTypes[0].atoms[atom % 3].mass, kT = boltzmann * 350;
        twiceKinetic[atom++ % 3] += mass * norm2(velocity) / (3 * molecules * kT);
        fourthMoment += std::pow(mass * velocity.x * velocity.x / kT, 2) / (3 * molecules);
        momentum += mass * velocity.as<double>();
    }
    // The bounds are four standard errors, but for the total, which is scaled.
    EXPECT_THAT(twiceKinetic, testing::Each(testing::DoubleNear(1, 4 * std::sqrt(2.0 / (3 * molecules)))));
    EXPECT_NEAR(fourthMoment, 3, 4 * std::sqrt(96.0 / (3 * molecules)));
    EXPECT_NEAR(twiceKinetic[0] + twiceKinetic[1] + twiceKinetic[2], 3, 1e-3);
    EXPECT_LT(norm(momentum), 1e-3);
    EXPECT_EQ(water(molecules, "gen-vel = yes\ngen-temp = 350\ngen-seed = 5").read().velocities, system.velocities);
    EXPECT_NE(water(molecules, "gen-vel = yes\ngen-temp = 350\ngen-seed = 6").read().velocities, system.velocities);
}

TEST(TextValues, AMillionAtomsAreReadWithinFiveSeconds)
{
    Mixture mixture = water(333'334, "gen-vel = yes\ntcoupl = v-rescale\ntc-grps = Water\nref-t = 300\ntau-t = 1");
    const std::clock_t start = std::clock();
    const System system = mixture.read();
    EXPECT_LT(double(std::clock() - start) / CLOCKS_PER_SEC, 5);
    EXPECT_EQ(system.positions.back(), (Vec3{10.1F, 9.9F, 9.9F}));
    EXPECT_NEAR(system.model.settings.thermostat.groups.at(0).degreesOfFreedom, 6 * 333'334 - 3, 1e-3);
}

} // namespace
} // namespace halite
