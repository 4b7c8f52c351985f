// Valid runs that outgrow what their plan assumed: the pair list, the halo, and the reach of virtual sites.
#include "tests/engine/backends.hpp"
#include "tests/engine/reference.hpp"
#include "tests/engine/systems.hpp"

#include <gmock/gmock.h>

namespace halite {
namespace {

using testing::Contains, testing::HasSubstr, testing::IsEmpty;

class OutgrownPlan : public BackendTest {
protected:
    /// The furthest that the conserved energy gets from its start, in kJ/mol.
    double largestEnergyError(const System& system, int steps) const
    {
        Device device(GetParam().kind);
        Simulation simulation(system, planRun(system, request()), resources(device));
        const double start = after(0, simulation).observables->conservedEnergy;
        double largest = 0;
        while (simulation.step() < steps)
            if (const auto seen = simulation.advance().observables)
                largest = std::max(largest, std::abs(seen->conservedEnergy - start));
        return largest;
    }

    /// Pairs of atoms that start 0.5 nm apart and fly apart along x, in a box that is cut along x.
    static System separatingPairs()
    {
        System system = fluidOf({.cellsPerSide = 4, .density = 0.03, .mass = 40, .timeStep = 0.01});
        for (std::size_t atom = 0; atom < system.positions.size(); atom += 2) {
            system.positions[atom + 1] = system.positions[atom] + Vec3{0.5F, 0, 0};
            system.velocities[atom + 1] = system.velocities[atom] + Vec3{1, 0, 0};
        }
        system.model.settings.list = {.interval = 10, .radius = 1.3, .driftTolerance = -1};
        return system;
    }

    /// Returns the notes of the run on all ranks.
    std::vector<std::string> expectSameAsOnOneRank(const System& system, double bondedDistance = 0) const
    {
        PlanRequest wanted = request();
        wanted.domains = Int3{ranks.size(), 1, 1};
        wanted.bondedDistance = bondedDistance;
        Device host(DeviceKind::cpu), device(GetParam().kind);
        Simulation plain(system, planRun(system, {}), {Communicator::self(), host, true});
        Simulation tested(system, planRun(system, wanted), resources(device));
        std::vector<std::string> notes = notesOf(300, tested);
        EXPECT_LT(relativeRms(onEveryRank(after(0, tested).velocities), after(300, plain).velocities), 1e-3);
        return notes;
    }
};

// Helium has 1,900 kJ/mol of kinetic energy here. An atom that is listed only inside another's core adds thousands.
TEST_P(OutgrownPlan, AThinGasKeepsItsEnergy)
{
    EXPECT_LT(largestEnergyError(fluidOf({}), 20000), 2);
}

TEST_P(OutgrownPlan, AGasKeepsItsEnergyThoughItIsFarHotterThanItsThermostat)
{
    System system = fluidOf({.density = 0.3, .temperature = 3000, .timeStep = 0.0005});
    system.model.settings.thermostat = {ThermostatKind::berendsen, 10, {{"System", 3.0 * 512, 10, 1000}}};
    EXPECT_LT(largestEnergyError(system, 4000), 10);
}

TEST_P(OutgrownPlan, OneFastAtomFindsItsTarget)
{
    System system = fluidOf({.cellsPerSide = 16, .temperature = 1, .timeStep = 0.001});
    system.positions[0] = system.positions[1] - Vec3{0, 0, 1.5F};
    system.velocities[0] = {0, 0, 10};
    system.velocities[1] = {};
    system.model.settings.thermostat = {ThermostatKind::berendsen, 10, {{"System", 3.0 * 4096, 5, 1000}}};
    Device device(GetParam().kind);
    Simulation simulation(system, planRun(system, request()), resources(device));
    EXPECT_THAT(notesOf(1, simulation), Contains(HasSubstr("the pair list is")));
    // In a head-on collision equal masses swap their velocities.
    EXPECT_NEAR(onEveryRank(after(190, simulation).velocities)[1].z, 10, 0.1);
}

TEST_P(OutgrownPlan, TheListFollowsAGasThatIsCompressed)
{
    System system = fluidOf({.density = 0.5, .mass = 40, .sigma = 0.34, .epsilon = 1, .timeStep = 0.005});
    Settings& settings = system.model.settings;
    settings.thermostat = {ThermostatKind::berendsen, 10, {{"System", 3.0 * 512, 300, 0.05}}};
    settings.barostat = {BarostatKind::berendsen, BarostatShape::isotropic, 10, 1,
                         {2000, 2000, 2000},      {1.5e-4, 1.5e-4, 1.5e-4}};
    const RunPlan first = planRun(system, request());
    Device device(GetParam().kind);
    Simulation simulation(system, first, resources(device));
    after(4000, simulation);
    ASSERT_LT(simulation.box().volume(), system.box.volume() / 20);

    system.box = simulation.box();
    system.positions = onEveryRank(after(0, simulation).positions);
    const RunPlan fresh = planRun(system, request());
    const ListPlan& list = simulation.plan().list;
    EXPECT_EQ(describeList(replanPairList(system.model, *fresh.listConditions, list)), describeList(list));
    EXPECT_NE(describeList(replanPairList(system.model, *fresh.listConditions, first.list)), describeList(first.list));
}

TEST_P(OutgrownPlan, AResumedRunMakesTheSameChoicesBitForBit)
{
    // It cools through several plans, and its restraints widen the halo.
    System system = fluidOf({.density = 3, .temperature = 3000, .timeStep = 0.0005});
    system.model.settings.thermostat = {ThermostatKind::berendsen, 10, {{"System", 3.0 * 512, 100, 0.3}}};
    system.model.topology.moleculeTypes[0].terms = {{TermKind::restraintPotential, {0, 1}, {0, 1.8F, 2, 1000}}};
    PlanRequest wanted = request();
    wanted.reproducible = true;
    const RunPlan plan = planRun(system, wanted);
    Device device(GetParam().kind);
    Simulation unbroken(system, plan, resources(device));
    after(600, unbroken);
    while (!unbroken.searchesNext()) unbroken.advance();
    const std::string listAtBreak = describeList(unbroken.plan().list);
    Simulation resumed(system, plan, resources(device), unbroken.state());
    const StepResult expected = after(1000, unbroken), got = after(1000, resumed);
    EXPECT_TRUE(got.positions == expected.positions && got.velocities == expected.velocities);
    EXPECT_NE(listAtBreak, describeList(plan.list));
    EXPECT_NE(listAtBreak, describeList(unbroken.plan().list));
}

TEST_P(OutgrownPlan, TheHaloWidensForARestraintThatStretches)
{
    if (ranks.size() == 1) GTEST_SKIP() << "one rank has no halo";
    System system = separatingPairs();
    system.model.topology.moleculeTypes[0].terms = {{TermKind::restraintPotential, {0, 1}, {0, 2.5F, 3, 1000}}};
    EXPECT_THAT(expectSameAsOnOneRank(system), Contains(HasSubstr("the halo is widened")));
    EXPECT_THAT(expectSameAsOnOneRank(system, 3.2), IsEmpty()) << "-rdd makes it wide enough from the start";
}

TEST_P(OutgrownPlan, AVirtualSiteFollowsAtomsThatDriftApart)
{
    if (ranks.size() == 1) GTEST_SKIP() << "one rank has all atoms";
    const System pairs = separatingPairs();
    System system = pairs;
    MoleculeType& molecule = system.model.topology.moleculeTypes[0];
    molecule.atoms.push_back({"M", 0, 0, 0, 0});
    molecule.exclusions = {{2}, {2}, {0, 1}};
    molecule.sites = {{SiteKind::linear, 2, {0, 1}, {0.5F}}};
    for (int pair = int(pairs.positions.size()) / 2; pair > 0; pair--) {
        system.positions.insert(system.positions.begin() + 2L * pair, Vec3{});
        system.velocities.insert(system.velocities.begin() + 2L * pair, Vec3{});
    }
    expectSameAsOnOneRank(system);
}

TEST_P(OutgrownPlan, AnUnchargedAtomMayLeaveItsPartOfTheMesh)
{
    if (ranks.size() == 1) GTEST_SKIP() << "one rank has all of the mesh";
    System system = fluidOf({.cellsPerSide = 4, .timeStep = 0.01});
    system.model.settings.interactions = {.pmeMesh = {72, 16, 16}};
    system.model.settings.list = {.interval = 100, .radius = 1, .driftTolerance = -1};
    system.model.topology.lennardJones = {{}};
    EXPECT_THAT(expectSameAsOnOneRank(system), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(, OutgrownPlan, testing::Values(cpu, realGpu), testing::PrintToStringParamName());

} // namespace
} // namespace halite
