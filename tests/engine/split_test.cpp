// The compact Ewald split, against a converged sum and against the input's own PME.
#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "io/input/water_box.hpp"
#include "tests/engine/backends.hpp"
#include "tests/engine/reference.hpp"
#include "tests/engine/systems.hpp"

#include <gmock/gmock.h>

#include <random>

namespace halite {
namespace {

using testing::HasSubstr, testing::ThrowsMessage;

constexpr SplitChoice inputSplit{};

constexpr SplitChoice splitAt(double radius)
{
    return {.keepsInput = false, .radius = radius};
}

System withMesh(System system, double spacing, int order, double tolerance)
{
    InteractionSettings& s = system.model.settings.interactions;
    const auto points = [&](const Vec3d& edge) { return int(std::ceil(norm(edge) / spacing)); };
    s.pmeMesh = {points(system.box.a), points(system.box.b), points(system.box.c)};
    s.pmeOrder = order;
    s.ewaldTolerance = tolerance;
    s.dispersionCorrection = DispersionCorrection::none;
    return system;
}

System withUsualPme(const System& system)
{
    return withMesh(system, 0.12, 4, 1e-5);
}

System withFinePme(const System& system)
{
    return withMesh(system, 0.07, 6, 1e-6);
}

System withConvergedPme(const System& system)
{
    return withMesh(system, 0.03, 6, 1e-8);
}

/// The test systems start as lattices, and the estimates are for disordered charges.
System melted(System system)
{
    System hot = system;
    ThermostatSettings& thermostat = hot.model.settings.thermostat;
    thermostat.kind = ThermostatKind::vRescale;
    for (TemperatureGroup& group : thermostat.groups) group = {group.name, group.degreesOfFreedom, 600, 0.1};
    Device device(DeviceKind::cpu);
    Simulation simulation(hot, planRun(hot, {.reproducible = true}), {Communicator::self(), device, true});
    system.positions = after(1000, simulation).positions;
    return system;
}

const System& liquid()
{
    static const System system = melted(withUsualPme(chainInWater()));
    return system;
}

template<class T>
double rmsError(const std::vector<Vec3>& got, const std::vector<Vector3<T>>& wanted)
{
    double sum = 0;
    for (std::size_t k = 0; k < got.size(); k++) sum += norm2(got[k].as<double>() - wanted.at(k).template as<double>());
    return std::sqrt(sum / double(got.size()));
}

class Splits : public BackendTest {
protected:
    RunPlan planFor(const System& system, const SplitChoice& choice, decltype(planRun)* planner = planEvaluation) const
    {
        PlanRequest wanted = request();
        wanted.split = choice;
        return planner(system, wanted);
    }

    Evaluation evaluatedWith(const System& system, const RunPlan& plan) const
    {
        Device device(GetParam().kind);
        Evaluation result = evaluate(system, plan, resources(device));
        result.forces = onEveryRank(result.forces);
        return result;
    }

    Evaluation evaluatedWith(const System& system, const SplitChoice& choice) const
    {
        return evaluatedWith(system, planFor(system, choice));
    }

    void expectAsAccurateAsTheInput(const System& system, const SplitChoice& choice) const
    {
        const Reference exact = referenceFor(withConvergedPme(system));
        const RunPlan plan = planFor(system, choice);
        ASSERT_TRUE(plan.split());
        const Evaluation got = evaluatedWith(system, plan), ofInput = evaluatedWith(system, inputSplit);
        const double error = rmsError(got.forces, exact.forces), errorOfInput = rmsError(ofInput.forces, exact.forces);
        // The RMS over a few hundred atoms scatters by 3% about its expected value. Single precision errs by 0.005.
        EXPECT_LT(error, 1.06 * errorOfInput + 0.005);
        EXPECT_NEAR(plan.electrostatics.errors.force, error, 0.15 * error + 0.005);
        EXPECT_NEAR(plan.electrostatics.errorsOfInput.force, errorOfInput, 0.15 * errorOfInput + 0.005);
        EXPECT_NEAR(got.sums.potential(), exact.sums.potential(),
                    std::abs(ofInput.sums.potential() - exact.sums.potential()) + 1e-3 * double(got.forces.size()));
        EXPECT_NEAR(got.sums[energy::ljShortRange], exact.sums[energy::ljShortRange], 0.05);
    }
};

TEST_P(Splits, IsAsAccurateAsTheInputAndAsItsEstimateSays)
{
    for (const SplitChoice& choice : {automaticSplit, splitAt(0.5), splitAt(0.8)})
        expectAsAccurateAsTheInput(liquid(), choice);
}

TEST_P(Splits, IsSoInATriclinicBoxAndWithFineSettings)
{
    const System system = melted(withUsualPme(inTriclinicBox(chainInWater())));
    expectAsAccurateAsTheInput(system, splitAt(0.6));
    expectAsAccurateAsTheInput(withFinePme(system), splitAt(0.6));
}

TEST_P(Splits, IsSoInAPlasmaWhoseChargesDoNotScreenEachOther)
{
    System system = fluidOf({.density = 8, .epsilon = 0.01, .charge = 0.5});
    std::ranges::shuffle(system.positions, std::mt19937(3));
    system.model.settings.interactions.coulomb = CoulombKind::pme;
    expectAsAccurateAsTheInput(withUsualPme(system), splitAt(0.7));
}

TEST_P(Splits, TakesExcludedPairsBeyondItsCutOffOutOfTheMesh)
{
    // The chain's atoms exclude each other up to 0.42 nm.
    expectAsAccurateAsTheInput(liquid(), splitAt(0.3));
}

TEST_P(Splits, LeavesEveryKindOfLennardJonesAsItIs)
{
    for (const VdwModifier modifier : {VdwModifier::none, VdwModifier::forceSwitch, VdwModifier::potentialSwitch}) {
        System system = withFinePme(chainInWater());
        Topology& topology = system.model.topology;
        topology.lennardJones[2] = topology.lennardJones[2 * std::size_t(topology.ljTypeCount)] = {3e-3F, 3e-6F};
        InteractionSettings& s = system.model.settings.interactions;
        s.vdwModifier = modifier;
        s.vdwSwitch = 0.6;
        if (modifier == VdwModifier::potentialSwitch) s.vdwCutoff = 0.7;
        const Evaluation got = evaluatedWith(system, splitAt(0.55)), wanted = evaluatedWith(system, inputSplit);
        EXPECT_LT(relativeRms(got.forces, wanted.forces), 5e-5);
        EXPECT_NEAR(got.sums[energy::ljShortRange], wanted.sums[energy::ljShortRange], 0.01);
    }
}

TEST_P(Splits, HasTheVirialThatStrainingTheBoxShows)
{
    const System system = withFinePme(inTriclinicBox(chainInWater())), converged = withConvergedPme(system);
    const Tensor e{1, -0.7, 0.4, 0.9, -0.6, 0.8}, v = evaluatedWith(system, splitAt(0.6)).sums.virial;
    constexpr double step = 1e-7;
    const double slope =
        (referenceFor(converged, step * e).sums.potential() - referenceFor(converged, -step * e).sums.potential()) /
        (2 * step);
    EXPECT_NEAR(2 * (v.xx * e.xx + v.yy * e.yy + v.zz * e.zz + v.xy * e.xy + v.xz * e.xz + v.yz * e.yz), slope,
                1e-4 * std::abs(v.trace()));
}

TEST_P(Splits, GivesTheSameDynamicsAsOneCpuThatSearchesAtEveryStep)
{
    System system = withUsualPme(inTriclinicBox(chainInWater()));
    system.model.settings.list.driftTolerance = 1e-6;
    PlanRequest wanted = request();
    wanted.split = splitAt(0.55);
    wanted.searchInterval = 12;
    RunPlan plan = planRun(system, wanted), plain = planRun(system, {.searchInterval = 1, .split = wanted.split});
    plan.listConditions.reset();
    plan.list.inner = plan.list.outer;
    plan.list.pruneInterval = 4;
    plan.list.outer = {plan.list.inner.all + 0.1, plan.list.inner.coulomb + 0.1};
    plan.reach.interaction = std::max(plan.reach.interaction, plan.list.outer.all);
    plan.pme.fftRanks = ranks.size();
    plain.electrostatics = plan.electrostatics;
    plain.pme = {plan.pme.points, plan.pme.order, plain.pme.margin, {{{}, plan.pme.points}}};

    Device host(DeviceKind::cpu), device(GetParam().kind);
    Simulation first(system, plain, {Communicator::self(), host, true}), second(system, plan, resources(device));
    const StepResult expected = after(27, first), got = after(27, second);
    // Rounding differs, and chaos amplifies that about tenfold over these steps.
    EXPECT_LT(relativeRms(onEveryRank(got.forces), expected.forces), 5e-4);
    EXPECT_NEAR(got.observables->conservedEnergy, expected.observables->conservedEnergy, 0.2);
}

TEST_P(Splits, KeepsTheMeanPressureWithinItsBound)
{
    if (GetParam().kind == DeviceKind::emulatedGpu) GTEST_SKIP() << "too slow";
    // With this mesh, the input's own error is under 3 bar.
    System system = melted(withMesh(waterBox(2600), 0.1, 4, 1e-5));
    Device device(GetParam().kind);
    Simulation simulation(system, planFor(system, automaticSplit, planRun), resources(device));
    system.positions = onEveryRank(after(500, simulation).positions); // it has cooled

    // The coarsest meshes are those for ranks that pay for every byte.
    std::vector<RunPlan> plans;
    for (const bool hasOnlyPeers : {true, false})
        for (const double radius : {0.5, 0.6, 0.75, 0.9}) {
            const SplitPlan chosen =
                planEvaluation(system,
                               {.ranks = 4, .onGpu = true, .split = splitAt(radius), .hasOnlyPeers = hasOnlyPeers})
                    .electrostatics;
            RunPlan& plan = plans.emplace_back(planFor(system, splitAt(radius)));
            plan.electrostatics = chosen;
            plan.pme = {chosen.ewald.points, chosen.ewald.order, plan.pme.margin,
                        std::vector<LocalGrid>(ranks.size(), {{}, chosen.ewald.points})};
        }

    plans.push_back(planFor(system, inputSplit));

    constexpr int configurations = 24;
    const double toBar = -2 * barPerPressureUnit / (3 * system.box.volume());
    std::vector<double> errors(plans.size());
    for (int configuration = 0; configuration < configurations; configuration++) {
        system.positions = onEveryRank(after(40, simulation).positions);
        // The errors depend on where the atoms lie between the mesh points, which a long run would average over.
        for (Vec3& position : system.positions) position += float(configuration) * Vec3{0.031F, 0.053F, 0.079F};
        const double exact = evaluatedWith(withConvergedPme(system), inputSplit).sums.virial.trace();
        for (std::size_t k = 0; k < plans.size(); k++)
            errors[k] += toBar * (evaluatedWith(system, plans[k]).sums.virial.trace() - exact) / configurations;
    }
    EXPECT_NEAR(plans.front().electrostatics.errorsOfInput.pressure, std::abs(errors.back()), 1);
    for (std::size_t k = 0; k + 1 < plans.size(); k++) {
        const SplitPlan& plan = plans[k].electrostatics;
        EXPECT_LT(std::abs(errors[k]), std::max(3.0, std::abs(errors.back())))
            << plan.ewald.split->cutoff << " nm, " << plan.ewald.points.x << " points, order " << plan.ewald.order;
    }
}

INSTANTIATE_TEST_SUITE_P(, Splits, testing::Values(cpu, emulated, realGpu), testing::PrintToStringParamName());

TEST(SplitPlan, TradesPairsForMeshPointsByWhatEachCosts)
{
    const System system = waterBox(200000);
    const auto ewaldFor = [&](PlanRequest request) {
        request.split = automaticSplit;
        return planRun(system, request).electrostatics.ewald;
    };
    const MeshEwald alone = ewaldFor({.onGpu = true}),
                    byMpi = ewaldFor({.ranks = 4, .onGpu = true, .hasOnlyPeers = false});
    ASSERT_TRUE(alone.split && byMpi.split);
    const InteractionSettings& s = system.model.settings.interactions;
    EXPECT_LT(alone.split->cutoff, s.coulombCutoff - 0.1);
    EXPECT_GT(byMpi.split->cutoff, alone.split->cutoff);
    EXPECT_LT(byMpi.points.x, alone.points.x);
    EXPECT_LT(cube(byMpi.points.x), cube(s.pmeMesh.x) / 4);
}

TEST(SplitPlan, KeepsTheInputsWhereNoOtherCanServeAndSaysWhy)
{
    const auto reason = [](const auto& change) {
        System system = chainInWater();
        change(system.model.settings);
        const SplitPlan plan = planEvaluation(system, {.split = splitAt(0.6)}).electrostatics;
        EXPECT_FALSE(plan.ewald.split);
        EXPECT_EQ(plan.ewald.points, system.model.settings.interactions.pmeMesh);
        return plan.whyInput;
    };
    EXPECT_THAT(reason([](Settings& s) { s.energyGroups = {"Chain", "rest"}; }), HasSubstr("groups"));
    EXPECT_THAT(reason([](Settings& s) { s.interactions.ljMesh = LjMeshRule::geometric; }), HasSubstr("LJ-PME"));
    EXPECT_THAT(reason([](Settings& s) { s.interactions.coulomb = CoulombKind::cutoff; }), HasSubstr("not PME"));
    EXPECT_THAT(reason([](Settings& s) { s.interactions.epsilonR = 0; }), HasSubstr("no charges"));
}

TEST(SplitPlan, RefusesARadiusBeyondTheInputs)
{
    EXPECT_THAT([] { planRun(chainInWater(), {.split = splitAt(1.5)}); },
                ThrowsMessage<InputError>(HasSubstr("exceeds rcoulomb")));
}

} // namespace
} // namespace halite
