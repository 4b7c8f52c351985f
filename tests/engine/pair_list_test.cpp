#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "io/input/water_box.hpp"
#include "tests/audit/missed_pair_audit.hpp"
#include "tests/engine/backends.hpp"
#include "tests/engine/systems.hpp"

#include <gmock/gmock.h>

#include <random>

namespace halite {
namespace {

using testing::HasSubstr, testing::ThrowsMessage;

class Audit : public BackendTest {
protected:
    void SetUp() override
    {
        BackendTest::SetUp();
        if (!IsSkipped() && ranks.size() > 1) GTEST_SKIP() << "the audit takes one rank";
    }

    AuditResult audited(const System& system, const RunPlan& plan, int warmUp) const
    {
        Device device(GetParam().kind);
        Simulation simulation(system, plan, resources(device));
        for (int step = 0; step < warmUp; step++) simulation.advance();
        return auditPairList(simulation, 400);
    }
};

TEST_P(Audit, WaterStaysWithinTheDriftToleranceAndWouldNotWithoutTheBuffer)
{
    System system = waterBox(1500);
    system.model.settings.thermostat.groups[0].temperature = 400; // which melts it within the warm-up
    const double tolerance = system.model.settings.list.driftTolerance;
    for (const SplitChoice& choice : {SplitChoice{}, SplitChoice{false, 0.6}}) {
        PlanRequest wanted = request();
        wanted.split = choice;
        RunPlan plan = planRun(system, wanted);
        const AuditResult buffered = audited(system, plan, 1000);
        EXPECT_LT(buffered.drift, tolerance / 10) << "the plan has a safety factor of ten or more";
        EXPECT_GT(buffered.missedPerStep, 0) << "a buffer that misses nothing is wasteful";

        // With two radii, only Coulomb loses its buffer.
        plan.listConditions.reset();
        plan.list.outer.coulomb = choice.radius.value_or(system.model.settings.interactions.coulombCutoff);
        if (!plan.split()) plan.list.outer.all = plan.list.outer.coulomb;
        plan.list.inner = plan.list.outer;
        EXPECT_GT(audited(system, plan, 1).drift, tolerance);
    }
}

TEST_P(Audit, CoarseGrainedWaterStaysWithinThePressureToleranceAndWouldNotOnDriftAlone)
{
    System system = coarseGrainedWater(6);
    ListSettings& list = system.model.settings.list;
    list.driftTolerance = 0.05;
    list.pressureTolerance = 0.1;
    const double tolerance = list.pressureTolerance;
    EXPECT_LT(audited(system, planRun(system, request()), 500).pressureError, tolerance);
    // The control takes a CPU's plan. A GPU's searches so seldom that the repulsive core sets a generous outer list.
    list.pressureTolerance = -1;
    EXPECT_GT(audited(system, planRun(system, {}), 500).pressureError, tolerance);
}

TEST_P(Audit, AnyFluidFromAThinGasToALiquidStaysWithinTheDriftTolerance)
{
    constexpr int cases = 24;
    std::mt19937 random(12);
    const auto between = [&](double low, double high) {
        return low * std::pow(high / low, std::uniform_real_distribution<>()(random));
    };
    double missed = 0;
    for (int number = 0; number < cases; number++) {
        Fluid fluid{.mass = between(2, 200), .sigma = between(0.25, 0.45), .epsilon = between(0.05, 2)};
        const double liquid = 0.8 / std::pow(fluid.sigma, 3);
        fluid.density = 0.025 * std::pow(liquid / 0.025, number / (cases - 1.0));
        fluid.charge = number % 3 == 0 ? 0.15 : 0;
        fluid.temperature = between(50, 3000);
        fluid.seed = number;
        const double speed = std::sqrt(std::max(boltzmann * fluid.temperature, 2 * fluid.epsilon) / fluid.mass);
        fluid.timeStep = between(0.001, 0.008) * fluid.sigma / speed;
        System system = fluidOf(fluid);
        // Every other one is far hotter than its thermostat, which takes its time.
        if (number % 2 == 1)
            system.model.settings.thermostat = {
                ThermostatKind::vRescale, 10, {{"System", 3.0 * 512, fluid.temperature / 5, 1000}}};
        const AuditResult result = audited(system, planRun(system, request()), 1);
        EXPECT_LT(result.drift, system.model.settings.list.driftTolerance)
            << fmt::format("{} atoms per nm^3 of mass {} at {} K, {} ps a step", fluid.density, fluid.mass,
                           fluid.temperature, fluid.timeStep);
        missed += result.missedPerStep;
    }
    EXPECT_GT(missed, 0) << "buffers that miss nothing are wasteful";
}

INSTANTIATE_TEST_SUITE_P(, Audit, testing::Values(cpu, realGpu), testing::PrintToStringParamName());

TEST(RunPlan, SearchesOftenWhileAFreshStartSettles)
{
    System system = waterBox(3000);
    Settings& settings = system.model.settings;
    settings.firstStep = 4000;
    const RunPlan fresh = planRun(system, {});
    ASSERT_GT(fresh.list.searchInterval, 20);
    EXPECT_TRUE(fresh.searchesAt(4010, settings) && fresh.searchesAt(4090, settings));
    EXPECT_FALSE(fresh.searchesAt(4011, settings) || fresh.searchesAt(4110, settings));
    EXPECT_FALSE(planRun(system, {.searchInterval = 40}).searchesAt(4010, settings));
    settings.continuation = true;
    EXPECT_FALSE(planRun(system, {}).searchesAt(4010, settings));
}

TEST(ListPlan, KeepsTheInputsListWhenTheToleranceIsOff)
{
    System system = waterBox(3000);
    system.model.settings.list = {.interval = 15, .radius = 1.07, .driftTolerance = -1};
    const ListPlan plan = planRun(system, {}).list;
    EXPECT_EQ(plan.searchInterval, 15);
    EXPECT_EQ(plan.inner.all, 1.07);
    EXPECT_EQ(plan.pruneInterval, 0);
    EXPECT_THAT([&] { planRun(system, {.searchInterval = 50}); }, ThrowsMessage<InputError>(HasSubstr("nstlist = 15")));
}

TEST(ListPlan, GrowsWithTheIntervalAndWithATighterTolerance)
{
    System system = waterBox(3000);
    const auto radiusFor = [&](int interval) { return planRun(system, {.searchInterval = interval}).list.outer.all; };
    const double usual = radiusFor(40);
    EXPECT_LT(radiusFor(20), usual);
    system.model.settings.list.driftTolerance /= 10;
    EXPECT_GT(radiusFor(40), usual);
}

TEST(ListPlan, IsNotThinnedByAVacuum)
{
    const System system = waterBox(12000);
    const double bulk = planRun(system, {}).survey.density;
    EXPECT_NEAR(planRun(withVacuum(system, 5), {}).survey.density, bulk, 0.15 * bulk);
}

TEST(RunPlan, RefusesWhatItCannotDoByName)
{
    const auto refusal = [](const auto& spoil) {
        System system = chainInWater();
        spoil(system.model);
        return [system] { planRun(system, {}); };
    };
    EXPECT_THAT(refusal([](Model& m) { m.settings.interactions.coulombCutoff = 1.2; }),
                ThrowsMessage<InputError>(HasSubstr("half the box")));
    EXPECT_THAT(refusal([](Model& m) { m.settings.interactions.pmeMesh.y = 3; }),
                ThrowsMessage<InputError>(HasSubstr("PME mesh")));
    EXPECT_THAT(refusal([](Model& m) { m.settings.interactions.ewaldTolerance = 1e-30; }),
                ThrowsMessage<InputError>(HasSubstr("ewald-rtol")));
    EXPECT_THAT(refusal([](Model& m) { m.topology.moleculeTypes[1].atoms[0].mass = 0; }),
                ThrowsMessage<InputError>(HasSubstr("no mass")));
    const auto withSite = [](int builtOn, float mass) {
        return [=](Model& m) {
            MoleculeType& chain = m.topology.moleculeTypes[1];
            chain.atoms[1].mass = mass;
            chain.sites = {{SiteKind::linear, 1, {builtOn}}};
        };
    };
    EXPECT_THAT(refusal(withSite(0, 1)), ThrowsMessage<InputError>(HasSubstr("has a mass")));
    EXPECT_THAT(refusal(withSite(1, 0)), ThrowsMessage<InputError>(HasSubstr("built on itself")));
    EXPECT_THAT(refusal(withSite(0, 0)), ThrowsMessage<InputError>(HasSubstr("is constrained")));
}

} // namespace
} // namespace halite
