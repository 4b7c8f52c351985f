// The compact Ewald split, against a converged sum and against the input's own PME.
#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "io/input/replicate.hpp"
#include "io/input/water_box.hpp"
#include "md/charge_survey.hpp"
#include "nbnxm_gpu/cluster_lj_table.hpp"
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

/// Configurations of a hot liquid, 200 steps apart. The test systems start as lattices, and the estimates are for
/// disordered charges. Which configurations these are depends on the processor's rounding.
std::vector<System> melted(const System& system, int count)
{
    System hot = system;
    ThermostatSettings& thermostat = hot.model.settings.thermostat;
    thermostat.kind = ThermostatKind::vRescale;
    for (TemperatureGroup& group : thermostat.groups) group = {group.name, group.degreesOfFreedom, 600, 0.1};
    Device device(DeviceKind::cpu);
    Simulation simulation(hot, planRun(hot, {.reproducible = true}), {Communicator::self(), device, true});
    after(800, simulation);
    std::vector<System> configurations(count, system);
    for (System& configuration : configurations) configuration.positions = after(200, simulation).positions;
    return configurations;
}

/// A system, and its converged Ewald sum.
struct Sample {
    System system;
    Reference exact;
};

Sample sampleOf(const System& system)
{
    return {system, referenceFor(withConvergedPme(system))};
}

/// The estimates are of the mean over configurations. In a small box a few waves carry the error of a coarse mesh, so
/// the RMS force error of one configuration scatters by up to 7%, and that of these by under 2%.
std::vector<Sample> liquidSamples(const System& system)
{
    constexpr int configurations = 16;
    std::vector<Sample> samples;
    for (const System& configuration : melted(withUsualPme(system), configurations))
        samples.push_back(sampleOf(configuration));
    return samples;
}

const std::vector<Sample>& liquid()
{
    static const std::vector<Sample> samples = liquidSamples(chainInWater());
    return samples;
}

template<class T>
double rmsError(const std::vector<Vec3>& got, const std::vector<Vector3<T>>& wanted)
{
    double sum = 0;
    for (std::size_t k = 0; k < got.size(); k++) sum += norm2(got[k].as<double>() - wanted.at(k).template as<double>());
    return std::sqrt(sum / double(got.size()));
}

/// Means over samples of one method's errors.
struct MeanErrors {
    double force = 0, estimatedForce = 0; ///< RMS over the atoms, kJ/mol/nm
    double energy = 0;                    ///< with its sign, kJ/mol

    void add(const Evaluation& got, const Reference& exact, const EwaldAccuracy& estimate, double weight)
    {
        force += weight * rmsError(got.forces, exact.forces);
        estimatedForce += weight * estimate.force;
        energy += weight * (got.sums.potential() - exact.sums.potential());
    }
};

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

    void expectAsAccurateAsTheInput(const std::vector<Sample>& samples, const SplitChoice& choice) const
    {
        MeanErrors ofSplit, ofInput;
        const double weight = 1 / double(samples.size());
        for (const auto& [system, exact] : samples) {
            const RunPlan plan = planFor(system, choice);
            ASSERT_TRUE(plan.split());
            const Evaluation got = evaluatedWith(system, plan);
            ofSplit.add(got, exact, plan.electrostatics.errors, weight);
            ofInput.add(evaluatedWith(system, inputSplit), exact, plan.electrostatics.errorsOfInput, weight);
            EXPECT_NEAR(got.sums[energy::ljShortRange], exact.sums[energy::ljShortRange], 0.05);
        }
        // The 6% is three times the scatter of the means. Single precision errs by 0.005.
        EXPECT_LT(ofSplit.force, 1.06 * ofInput.force + 0.005);
        EXPECT_NEAR(ofSplit.estimatedForce, ofSplit.force, 0.15 * ofSplit.force + 0.005);
        EXPECT_NEAR(ofInput.estimatedForce, ofInput.force, 0.15 * ofInput.force + 0.005);
        const auto atoms = double(samples.front().system.positions.size());
        EXPECT_LT(std::abs(ofSplit.energy), std::abs(ofInput.energy) + 1e-3 * atoms);
    }

    void expectSameDynamicsAsOneCpu(System system) const
    {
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
};

TEST_P(Splits, IsAsAccurateAsTheInputAndAsItsEstimateSays)
{
    for (const SplitChoice& choice : {automaticSplit, splitAt(0.5), splitAt(0.8)})
        expectAsAccurateAsTheInput(liquid(), choice);
}

TEST_P(Splits, IsSoInATriclinicBoxAndWithFineSettings)
{
    std::vector<Sample> samples = liquidSamples(inTriclinicBox(chainInWater()));
    expectAsAccurateAsTheInput(samples, splitAt(0.6));
    for (Sample& sample : samples) sample.system = withFinePme(sample.system);
    expectAsAccurateAsTheInput(samples, splitAt(0.6));
}

TEST_P(Splits, IsSoInAPlasmaWhoseChargesDoNotScreenEachOther)
{
    System system = fluidOf({.density = 8, .epsilon = 0.01, .charge = 0.5});
    std::ranges::shuffle(system.positions, std::mt19937(3));
    system.model.settings.interactions.coulomb = CoulombKind::pme;
    expectAsAccurateAsTheInput({sampleOf(withUsualPme(system))}, splitAt(0.7));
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

TEST_P(Splits, GivesTheForcesOfACpuInASystemThatAGpuPrunesWithAWarpForEachRow)
{
    if (ranks.size() > 1 || GetParam().kind == DeviceKind::cpu) GTEST_SKIP() << "it is for one GPU";
    const System system = withUsualPme(chainInWater(8400));
    const RunPlan plan = planFor(system, splitAt(0.6));
    Device host(DeviceKind::cpu);
    EXPECT_LT(relativeRms(evaluatedWith(system, plan).forces, evaluate(system, plan, {ranks, host, true}).forces),
              2e-5);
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
    expectSameDynamicsAsOneCpu(withUsualPme(inTriclinicBox(chainInWater())));
}

TEST_P(Splits, GivesThoseTooWithAsManyLjTypesAsAGpuKeepsForAClusterAndWithMore)
{
    // The chain and the hydrogens add three types, and the table has a row of zeros.
    for (const int types : {ClusterLjTable::mostTypes - 4, ClusterLjTable::mostTypes - 3})
        expectSameDynamicsAsOneCpu(withUsualPme(withManyLjTypes(chainInWater(), types)));
}

TEST_P(Splits, KeepsTheMeanPressureWithinItsBound)
{
    if (GetParam().kind == DeviceKind::emulatedGpu) GTEST_SKIP() << "too slow";
    // With this mesh, the input's own error is under 3 bar.
    System system = melted(withMesh(waterBox(2600), 0.1, 4, 1e-5), 1).front();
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

TEST(SplitPlan, MeasuresTheScreeningOfALargeSystemFromASampleOfItsCharges)
{
    // Copies of a box have its structure factor. All of its own charges are surveyed, and a sample of theirs.
    double sum = 0;
    int count = 0;
    for (const System& small : melted(chainInWater(), 6)) {
        const System large = replicate(small, {5, 5, 5});
        const ChargeSurvey whole = surveyCharges(small.model.topology, small.positions, small.box);
        const ChargeSurvey sampled = surveyCharges(large.model.topology, large.positions, large.box);
        EXPECT_LT(sampled.sampledShare, 0.25);
        for (const double waveNumber : {1, 2, 4, 6, 8}) {
            sum += std::pow(sampled.structureFactorAt(waveNumber) - whole.structureFactorAt(waveNumber), 2);
            count++;
        }
    }
    // A sample of whole molecules is off by 0.0005 to 0.0009, and one of single atoms by twice that.
    EXPECT_LT(std::sqrt(sum / count), 0.0012);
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
