#include "core/base/units.hpp"
#include "io/input/water_box.hpp"
#include "md/minimisers/minimiser.hpp"
#include "methods/methods.hpp"
#include "physics/electrostatics.hpp"
#include "tests/engine/short_runs.hpp"
#include "tests/engine/systems.hpp"

#include <gmock/gmock.h>

namespace halite {
namespace {

using testing::AllOf, testing::Contains, testing::ElementsAre, testing::HasSubstr, testing::IsEmpty,
    testing::ThrowsMessage;

System withCoupling(System system)
{
    Settings& settings = system.model.settings;
    settings.thermostat.kind = ThermostatKind::vRescale;
    settings.thermostat.interval = 5;
    settings.barostat = {
        BarostatKind::cRescale, BarostatShape::semiIsotropic, 4, 2, {1, 1, 1}, {4.5e-5, 4.5e-5, 4.5e-5}, 300};
    settings.comRemovalInterval = 7;
    return system;
}

class Dynamics : public ShortRunTest {};

TEST_P(Dynamics, DependOnNeitherTheBackEndNorTheRanksNorTheList)
{
    expectSameAsPlainRun(withCoupling(inTriclinicBox(chainInWater())));
}

TEST_P(Dynamics, AreTheSameWithTheThermostatOnTheDevice)
{
    if (ranks.size() > 1 || GetParam().stateOnHost) GTEST_SKIP() << "the host couples";
    for (const ThermostatKind kind :
         {ThermostatKind::vRescale, ThermostatKind::berendsen, ThermostatKind::noseHoover}) {
        System system = chainInWater();
        Settings& settings = system.model.settings;
        settings.comRemovalInterval = 0;
        settings.output.energyCalculation = 0;
        settings.thermostat.kind = kind;
        settings.thermostat.interval = 2;
        for (TemperatureGroup& group : settings.thermostat.groups) {
            group.temperature = 500;
            group.time = 0.05;
        }
        Device host(DeviceKind::cpu), device(GetParam().kind);
        Simulation plain(system, briskPlan(system), {ranks, host, true});
        Simulation first(system, briskPlan(system), resources(device));
        // The state is taken with a coupling still to be done, and the last step has one done within it.
        for (int step = 0; step < 9; step++) {
            plain.advance();
            first.advance();
        }
        EXPECT_EQ(first.graphLaunches(), 9);
        Simulation tested(system, briskPlan(system), resources(device), first.state());
        const StepResult wanted = after(6, plain), got = after(6, tested);
        EXPECT_LT(relativeRms(got.velocities, wanted.velocities), 5e-4);
        EXPECT_NEAR(got.observables->conservedEnergy, wanted.observables->conservedEnergy, 0.2);
        EXPECT_NEAR(got.observables->velocityScales[1], wanted.observables->velocityScales[1], 1e-5);
        EXPECT_GT(std::abs(wanted.observables->velocityScales[1] - 1), 1e-3);
    }
}

TEST_P(Dynamics, DependOnNoneOfThoseWithSitesRestraintsAndExtendedBathsEither)
{
    System system = withCoupling(withSitesAndRestraints(inTriclinicBox(chainInWater())));
    Settings& settings = system.model.settings;
    settings.thermostat.kind = ThermostatKind::noseHoover;
    settings.barostat.kind = BarostatKind::parrinelloRahman;
    settings.interactions.vdwModifier = VdwModifier::forceSwitch;
    settings.interactions.vdwSwitch = 0.6;
    settings.comGroupCount = 2;
    for (std::size_t atom = 0; atom < system.positions.size(); atom++)
        system.comGroup.push_back(system.temperatureGroup[atom]);
    expectSameAsPlainRun(system);
}

TEST_P(Dynamics, DependOnNoneOfThoseWithConstraintsAndSitesThatCrossDomains)
{
    expectSameAsPlainRun(withCoupling(withSitesOfEveryKind(withConstraintNetwork(inTriclinicBox(chainInWater())))));
}

TEST_P(Dynamics, LeaveFrozenAtomsWhereTheyAre)
{
    System system = withCoupling(chainInWater());
    for (Vec3& position : system.positions) position += Vec3{0.5F, 0.5F, 0.5F}; // so that the chain is not wrapped
    system.model.settings.frozenAxes = {{0, 0, 0}, {1, 1, 1}, {0, 1, 0}};
    system.freezeGroup.resize(system.positions.size());
    system.freezeGroup[0] = system.freezeGroup[1] = 1;
    system.freezeGroup[4] = 2;
    Device device(GetParam().kind);
    Simulation simulation(system, briskPlan(system), resources(device));
    const std::vector<Vec3> x = onEveryRank(after(26, simulation).positions); // not straight after the barostat
    EXPECT_EQ(x[0], system.positions[0]);
    EXPECT_EQ(x[1], system.positions[1]);
    EXPECT_EQ(x[4].y, system.positions[4].y);
    EXPECT_GT(norm(x[4] - system.positions[4]), 1e-4);
    EXPECT_NEAR(norm(x[2] - x[0]), 0.109, 2e-5);
}

TEST_P(Dynamics, GoOnBitForBitFromTheStateBeforeASearch)
{
    System system = withCoupling(withSitesOfEveryKind(withConstraintNetwork(chainInWater())));
    Settings& settings = system.model.settings;
    settings.thermostat.kind = ThermostatKind::noseHoover;
    settings.barostat.kind = BarostatKind::parrinelloRahman;
    settings.thermostat.interval = settings.barostat.interval = 3; // so that scalings are pending at step 10
    RunPlan plan = briskPlan(system);
    plan.reproducible = true;
    Device device(GetParam().kind);
    Simulation unbroken(system, plan, resources(device));
    after(9, unbroken);
    ASSERT_TRUE(unbroken.searchesNext());
    const RunState state = unbroken.state();
    Simulation resumed(system, plan, resources(device), state);
    const StepResult wanted = after(12, unbroken), got = after(12, resumed);
    EXPECT_TRUE(got.positions == wanted.positions && got.velocities == wanted.velocities);
    EXPECT_EQ(got.observables->conservedEnergy, wanted.observables->conservedEnergy);
}

TEST_P(Dynamics, AreTheSameBitForBitWithSeveralStepsInOneGraph)
{
    System system = chainInWater();
    Settings& settings = system.model.settings;
    settings.integrator = IntegratorKind::stochastic; // whose noise shows a step that is miscounted
    settings.continuation = true;
    settings.output.energyCalculation = 25;
    RunPlan plan = briskPlan(system);
    plan.list.searchInterval = 100;
    plan.reproducible = true;
    Device device(GetParam().kind);
    Simulation singly(system, plan, resources(device)), batched(system, plan, resources(device));
    int batches = 0;
    while (batched.step() < 27) {
        if (batched.advanceBatch())
            batches++;
        else
            batched.advance();
    }
    EXPECT_EQ(batches > 0, batched.graphLaunches() > 0);
    const StepResult wanted = after(int(batched.step()), singly), got = after(0, batched);
    EXPECT_TRUE(got.positions == wanted.positions && got.velocities == wanted.velocities);
}

TEST_P(Dynamics, KeepTheirGraphsFromSearchToSearchOnOneRank)
{
    if (ranks.size() > 1 || GetParam().stateOnHost) GTEST_SKIP() << "no graph outlasts a search";
    System system = withCoupling(withPerturbedAtoms(withSitesAndRestraints(chainInWater())));
    Settings& settings = system.model.settings;
    settings.barostat.interval = 10;
    settings.comRemovalInterval = 10;
    settings.output.energyCalculation = 10;
    const Methods methods = methodsOf(system.model);
    Device device(GetParam().kind);
    Simulation simulation(system, briskPlan(system), resources(device), methods);
    while (simulation.step() < 20) simulation.advance();
    const std::int64_t recordings = simulation.graphRecordings();
    while (simulation.step() < 40) simulation.advance();
    EXPECT_EQ(simulation.graphLaunches(), 40);
    EXPECT_EQ(simulation.graphRecordings(), recordings);
}

TEST_P(Dynamics, SearchAgainOnOneGpuIfTheListsPlanHasChanged)
{
    if (ranks.size() > 1 || GetParam().stateOnHost) GTEST_SKIP() << "the plan is made before the search";
    // The gas cools through several plans.
    System system = fluidOf({.cellsPerSide = 6, .density = 3, .temperature = 3000, .timeStep = 0.0005});
    system.model.settings.thermostat = {ThermostatKind::berendsen, 1, {{"System", 3.0 * 216, 100, 0.02}}};
    PlanRequest wanted = request();
    wanted.searchInterval = 10;
    Timings timings;
    Device device(GetParam().kind, {.timings = &timings});
    Simulation simulation(system, planRun(system, wanted), resources(device));
    simulation.advance();
    timings.reset();
    int searches = 0, changes = 0;
    while (simulation.step() <= 40) {
        const ListPlan before = simulation.plan().list;
        searches += int(simulation.searchesNext());
        simulation.advance();
        changes += int(simulation.plan().list.outer != before.outer || simulation.plan().list.inner != before.inner);
    }
    EXPECT_GT(changes, 0);
    EXPECT_THAT(timings.report(), Contains(AllOf(testing::Field(&TimeSpent::work, "search: first prune"),
                                                 testing::Field(&TimeSpent::calls, searches + changes))));
}

TEST_P(Dynamics, HaveTheSameNoiseOnAnyRankCount)
{
    System system = withConstraintNetwork(chainInWater());
    system.model.settings.thermostat.groups[0].annealing = {{0, 100}, {0.03, 600}};
    system.model.settings.integrator = IntegratorKind::stochastic;
    expectSameAsPlainRun(system);
}

TEST_P(Dynamics, FollowAtomsIntoEmptyDomains)
{
    System system = withVacuum(chainInWater(), 4);
    system.model.settings.comRemovalInterval = 0;
    // Fast enough to outrun the margins of PME's tiles too, but not of its windows. All atoms drift alike, so the list
    // stays good.
    for (Vec3& velocity : system.velocities) velocity.x += 15;
    const RunPlan plan = briskPlan(system, Int3{ranks.size(), 1, 1});
    Device device(GetParam().kind);
    Simulation simulation(system, plan, resources(device));
    const StepResult last = after(39, simulation);
    system.positions = onEveryRank(last.positions);
    EXPECT_LT(relativeRms(onEveryRank(last.forces), evaluated(system).forces), 2e-5);
    EXPECT_EQ(ranks.sum(std::int64_t(simulation.home().count())), std::int64_t(system.positions.size()));
}

TEST_P(Dynamics, AreTheSameWhileTheDomainsMove)
{
    if (ranks.size() == 1) GTEST_SKIP() << "it takes two ranks";
    System system = withVacuum(withSitesOfEveryKind(withConstraintNetwork(chainInWater())), 4);
    for (Vec3& position : system.positions) position.x += 1; // so that the vacuum is at one end
    Device host(DeviceKind::cpu), device(GetParam().kind);
    Simulation plain(system, planRun(system, {.searchInterval = 1}), {Communicator::self(), host, true});
    RunPlan plan = briskPlan(system, Int3{ranks.size(), 1, 1});
    plan.list.searchInterval = 5;
    plan.balancesLoad = true;
    Simulation tested(system, plan, resources(device));
    expectSameAfter(27, plain, tested);

    const RankReport report = tested.monitor().report();
    EXPECT_GE(report.moves, 2);
    EXPECT_LT(report.domains.planes[0][ranks.size() - 1], 0.45); // the atoms end at 0.39
    EXPECT_EQ(report.halo.has_value(), GetParam().kind != DeviceKind::cpu);
}

TEST_P(Dynamics, BringAtomsHomeFromBeyondTheNeighbours)
{
    Device device(GetParam().kind);
    Stream stream(device, "update");
    const Box box = rectangularBox(3 * ranks.size(), 3, 3);
    std::vector<AtomRecord> atoms;
    for (int id = 0; id < ranks.size() && ranks.isRoot(); id++) atoms.push_back({{3 * float(id) + 1, 1, 1}, {}, {id}});
    HomeAtoms home(Routes(ranks, device), DomainGrid(Int3{ranks.size(), 1, 1}), {1, 0}, stream, {{}}, atoms);
    home.repartition(box);
    ASSERT_EQ(home.count(), 1);
    EXPECT_EQ(download(stream, home.identities()).front().id, ranks.rank());
}

TEST_P(Dynamics, AreTheSameWhenAtomsOutrunTheirPartOfTheMesh)
{
    if (ranks.size() == 1) GTEST_SKIP() << "one rank has all of the mesh";
    System system = withVacuum(chainInWater(), 8);
    system.model.settings.comRemovalInterval = 0;
    system.model.settings.thermostat.kind = ThermostatKind::berendsen;
    system.model.settings.thermostat.interval = 4;
    for (Vec3& velocity : system.velocities) velocity.x -= 30; // much faster, and rounding shows in the energy
    const RunPlan onOneRank = planRun(system, {.searchInterval = 1});
    Device host(DeviceKind::cpu), device(GetParam().kind);
    Simulation plain(system, onOneRank, {Communicator::self(), host, true});
    RunPlan narrow = briskPlan(system, Int3{ranks.size(), 1, 1});
    narrow.pme.margin = narrow.reach.group + 0.25;
    Simulation tested(system, narrow, resources(device));
    EXPECT_THAT(notesOf(11, tested), Contains(HasSubstr("outrun")));
    notesOf(11, plain);
    expectSameAfter(3, plain, tested);
}

TEST_P(Dynamics, WarnOfAConstraintThatTurnsFurtherThanLincsWarnangle)
{
    for (System system : {chainInWater(), withConstraintNetwork(chainInWater())}) {
        // A kick of 20 nm/ps across a bond of 0.109 nm turns it by 21.5 degrees in 2 fs.
        const Vec3 across = cross(system.positions[3] - system.positions[0], Vec3{0, 1, 0});
        std::ranges::fill(system.velocities, Vec3{});
        system.velocities[3] = (20 / norm(across)) * across;
        system.model.settings.continuation = true;
        const auto notesWith = [&](double angle) {
            system.model.settings.lincsWarnAngle = angle;
            Device device(GetParam().kind);
            Simulation simulation(system, briskPlan(system), resources(device));
            return notesOf(1, simulation);
        };
        EXPECT_THAT(notesWith(15), ElementsAre(AllOf(HasSubstr("LINCS WARNING"), HasSubstr("turned 2"))));
        EXPECT_THAT(notesWith(30), IsEmpty());
    }
}

TEST_P(Dynamics, KeepEveryConstraint)
{
    const System system = withConstraintNetwork(chainInWater());
    Device device(GetParam().kind);
    Simulation simulation(system, briskPlan(system), resources(device));
    const std::vector<Vec3> x = onEveryRank(after(25, simulation).positions);
    system.model.topology.forEachMolecule([&](int type, int first) {
        const auto distance = [&](int a, int b) {
            return norm(system.box.as<float>().nearestImage(x[first + a] - x[first + b]));
        };
        const MoleculeType& molecule = system.model.topology.moleculeTypes[type];
        // LINCS of order 4 with one iteration is good to about 1e-4 of the length, and SETTLE to rounding.
        for (const Constraint& c : molecule.constraints) EXPECT_NEAR(distance(c.atoms[0], c.atoms[1]), c.length, 2e-5);
        for (const Settle& s : molecule.settles) {
            EXPECT_NEAR(distance(s.atoms[0], s.atoms[1]), s.lengthOH, 1e-6);
            EXPECT_NEAR(distance(s.atoms[0], s.atoms[2]), s.lengthOH, 1e-6);
            EXPECT_NEAR(distance(s.atoms[1], s.atoms[2]), s.lengthHH, 1e-6);
        }
    });
}

TEST_P(Dynamics, ReportHowWellTheConstraintsAreMet)
{
    for (System system : {chainInWater(), withConstraintNetwork(chainInWater())}) {
        system.model.settings.lincsIterations = 0; // so that the errors stand out from rounding
        Device device(GetParam().kind);
        Simulation simulation(system, briskPlan(system), resources(device));
        const double reported = after(12, simulation).observables->constraintError;
        const std::vector<Vec3> x = onEveryRank(after(0, simulation).positions);
        double squares = 0, count = 0;
        system.model.topology.forEachMolecule([&](int type, int first) {
            for (const Constraint& c : system.model.topology.moleculeTypes[type].constraints) {
                const Vec3d bond = x[first + c.atoms[0]].as<double>() - x[first + c.atoms[1]].as<double>();
                squares += std::pow(norm(system.box.nearestImage(bond)) / c.length - 1, 2);
                count++;
            }
        });
        EXPECT_GT(reported, 1e-5);
        EXPECT_NEAR(reported, std::sqrt(squares / count), 2e-6); // positions are rounded by 2e-7 nm
    }
}

TEST_P(Dynamics, StopWithTheAtomsNameWhenTwoWatersOverlap)
{
    System system = chainInWater();
    const std::size_t last = system.positions.size() - 3;
    for (std::size_t k = last; k < last + 3; k++) system.positions[k] = system.positions[k - 3] + Vec3{0.02F, 0, 0};
    Device device(GetParam().kind);
    Simulation simulation(system, briskPlan(system), resources(device));
    EXPECT_THAT(
        [&] { after(30, simulation); },
        ThrowsMessage<SharedError>(AllOf(HasSubstr("step 0: atom"), HasSubstr("SOL"), HasSubstr("blowing up"))));
}

TEST_P(Dynamics, StopWhenTheTimeStepIsFarTooLong)
{
    System system = chainInWater();
    system.model.settings.timeStep = 0.012;
    system.model.settings.list = {10, 1.0, -1};
    system.model.settings.output.energyCalculation = 0;
    Device device(GetParam().kind);
    Simulation simulation(system, briskPlan(system), resources(device));
    EXPECT_THAT([&] { after(300, simulation); }, ThrowsMessage<BlowUp>(HasSubstr("blowing up")));
}

INSTANTIATE_TEST_SUITE_P(, Dynamics,
                         testing::Values(cpu, emulated, emulatedWithHostState, realGpu, realGpuWithHostState),
                         testing::PrintToStringParamName());

/// These take too many steps for the emulator.
class LongRun : public BackendTest {};

TEST_P(LongRun, ConservesTheEnergyOfSystemAndBaths)
{
    System system = withCoupling(chainInWater());
    system.model.settings.timeStep = 0.001;
    // The barostat's work is booked to first order in the strain. Its noise adds about kT in each coupling time.
    system.model.settings.barostat.time = 20;
    Device device(GetParam().kind);
    Simulation simulation(system, planRun(system, request()), resources(device));
    const Observables first = *after(50, simulation).observables, last = *after(1000, simulation).observables;
    const double allowedDrift =
        system.model.settings.list.driftTolerance * double(system.positions.size()); // in this 1 ps
    const double leapFrogNoise = 3e-3 * last.kineticEnergy;
    EXPECT_NEAR(last.conservedEnergy, first.conservedEnergy, allowedDrift + leapFrogNoise);
    const auto total = [](const Observables& seen) { return seen.forces.potential() + seen.kineticEnergy; };
    EXPECT_GT(std::abs(total(last) - total(first)), 10 * (allowedDrift + leapFrogNoise))
        << "the baths were to be at work";
}

TEST_P(LongRun, ReachesTheTemperatureAndPressureOfItsBaths)
{
    System system = coarseGrainedWater(4);
    Settings& settings = system.model.settings;
    settings.barostat = {BarostatKind::cRescale, BarostatShape::isotropic, 10, 2,
                         {200, 200, 200},        {2e-4, 2e-4, 2e-4},       320};
    settings.output.energyCalculation = 10;
    Device device(GetParam().kind);
    Simulation simulation(system, planRun(system, request()), resources(device));
    after(1000, simulation);
    constexpr int samples = 2400;
    double temperature = 0, pressure = 0;
    for (int taken = 0; taken < samples;)
        if (const auto seen = simulation.advance().observables) {
            temperature += seen->temperature / samples;
            pressure += seen->pressure.trace() / 3 / samples;
            taken++;
        }
    // Four standard errors over these t = 480 ps. Temperatures spread by 17 K and are correlated over 2 ps, and the
    // barostat's noise leaves the mean pressure a variance of 2 kT tau / (compressibility V t).
    EXPECT_NEAR(temperature, 320, 7);
    EXPECT_NEAR(pressure, 200, 35);
}

TEST_P(LongRun, OfVelocityVerletWithChainsConservesItsEnergyAndHasCanonicalFluctuations)
{
    System system = coarseGrainedWater(4);
    Settings& settings = system.model.settings;
    settings.integrator = IntegratorKind::velocityVerlet;
    settings.thermostat.kind = ThermostatKind::noseHoover;
    settings.thermostat.interval = 2;
    settings.thermostat.chainLength = 4;
    settings.output.energyCalculation = 11;
    settings.list.driftTolerance = 1e-5;
    Device device(GetParam().kind);
    Simulation simulation(system, planRun(system, request()), resources(device));
    const Observables first = *after(1001, simulation).observables;
    constexpr int samples = 1500;
    double mean = 0, squares = 0, furthest = 0;
    for (int taken = 0; taken < samples;)
        if (const auto seen = simulation.advance().observables) {
            mean += seen->temperature / samples;
            squares += seen->temperature * seen->temperature / samples;
            furthest = std::max(furthest, std::abs(seen->conservedEnergy - first.conservedEnergy));
            taken++;
        }
    // Some 300 independent samples give the mean to 1 K and the spread to 4%; these are four times that.
    const double spread = 320 * std::sqrt(2 / settings.thermostat.groups[0].degreesOfFreedom);
    EXPECT_NEAR(mean, 320, 4);
    EXPECT_NEAR(std::sqrt(squares - mean * mean), spread, 0.16 * spread);
    EXPECT_LT(furthest, 0.01 * first.kineticEnergy) << "the bath itself trades 5% of it back and forth";
}

TEST_P(LongRun, OfStochasticDynamicsGivesRigidWaterItsTemperature)
{
    System system = chainInWater();
    Settings& settings = system.model.settings;
    settings.integrator = IntegratorKind::stochastic;
    settings.output.energyCalculation = 10;
    settings.thermostat.groups[1].temperature = settings.thermostat.groups[0].temperature = 350;
    Device device(GetParam().kind);
    Simulation simulation(system, planRun(system, request()), resources(device));
    after(1000, simulation);
    constexpr int samples = 400;
    double temperature = 0;
    for (int taken = 0; taken < samples;)
        if (const auto seen = simulation.advance().observables) {
            temperature += seen->temperature / samples;
            taken++;
        }
    // Four standard errors, for 8 ps of temperatures that spread by 15 K and are correlated over 0.1 ps.
    EXPECT_NEAR(temperature, 350, 9.5);
}

TEST_P(LongRun, OfSteepestDescentTakesAClashToAPointWithSmallForces)
{
    System system = withSitesAndRestraints(withSitesOfEveryKind(withConstraintNetwork(chainInWater())));
    system.model.settings.integrator = IntegratorKind::steepestDescent;
    system.model.settings.minimisation.forceTolerance = 500;
    const std::size_t last = system.positions.size() - 4;
    const Vec3 shift = system.positions[last - 4] + Vec3{0.1F, 0.1F, 0.1F} - system.positions[last];
    for (std::size_t k = last; k < last + 4; k++) system.positions[k] += shift;
    Device device(GetParam().kind);
    const auto minimiser = makeMinimiser(system, planRun(system, request()), resources(device));
    EXPECT_GT(minimiser->largestForce().size, 1e4);
    while (minimiser->status() == Minimiser::Status::descending) {
        const double before = minimiser->sums().potential();
        minimiser->descend();
        ASSERT_LT(minimiser->sums().potential(), before);
    }
    EXPECT_EQ(minimiser->status(), Minimiser::Status::converged);
    system.positions = onEveryRank(minimiser->positions());
    EXPECT_NEAR(norm(system.positions[last + 1] - system.positions[last]), 0.1, 1e-5);
    const Evaluation found = evaluated(system);
    EXPECT_NEAR(found.sums.potential(), minimiser->sums().potential(), 0.05);
    // Constraints take up no net force.
    EXPECT_LT(norm(found.forces[last] + found.forces[last + 1] + found.forces[last + 2]), 3 * 500);
}

TEST_P(LongRun, OfEachLineMinimiserConvergesAndGetsFurtherThanSteepestDescent)
{
    System system = withSitesOfEveryKind(withConstraintNetwork(chainInWater()));
    Settings& settings = system.model.settings;
    settings.minimisation.forceTolerance = 30;
    settings.lincsOrder = 8;
    Device device(GetParam().kind);
    const auto minimised = [&](IntegratorKind kind, std::int64_t steps) {
        settings.integrator = kind;
        settings.steps = steps;
        auto minimiser = makeMinimiser(system, planRun(system, request()), resources(device));
        while (minimiser->status() == Minimiser::Status::descending) minimiser->descend();
        return minimiser;
    };
    for (const IntegratorKind kind : {IntegratorKind::conjugateGradients, IntegratorKind::lbfgs}) {
        const auto minimiser = minimised(kind, 3000);
        SCOPED_TRACE(minimiser->name());
        EXPECT_EQ(minimiser->status(), Minimiser::Status::converged);
        System found = system;
        found.positions = onEveryRank(minimiser->positions());
        const double potential = minimiser->sums().potential();
        EXPECT_NEAR(evaluated(found).sums.potential(), potential, 0.05);
        EXPECT_LT(potential, minimised(IntegratorKind::steepestDescent, minimiser->evaluations())->sums().potential());
    }
}

TEST_P(LongRun, WithTheMeshInEverySecondStepConservesItsEnergy)
{
    System system = chainInWater();
    system.model.settings.timeStep = 0.001;
    system.model.settings.multipleSteps = {2, 1U << unsigned(ForceGroup::longRange)};
    Device device(GetParam().kind);
    Simulation simulation(system, planRun(system, request()), resources(device));
    const Observables first = *after(50, simulation).observables, last = *after(999, simulation).observables;
    const double allowedDrift = system.model.settings.list.driftTolerance * double(system.positions.size());
    EXPECT_NEAR(last.conservedEnergy, first.conservedEnergy, allowedDrift + 3e-3 * last.kineticEnergy);
}

TEST_P(LongRun, OfSteepestDescentPartsRigidWatersThatOverlapAcrossTheFacesOfACutBox)
{
    for (const double scale : {0.84, 0.87, 0.9, 0.93}) {
        System system = waterBox(2000);
        system.box = scale * system.box;
        Settings& settings = system.model.settings;
        settings.interactions.coulombCutoff = settings.interactions.vdwCutoff = 0.8;
        settings.integrator = IntegratorKind::steepestDescent;
        settings.minimisation.forceTolerance = 1000;
        settings.steps = 250;
        Device device(GetParam().kind);
        const auto minimiser = makeMinimiser(system, planRun(system, request()), resources(device));
        EXPECT_GT(minimiser->largestForce().size, 1e5) << scale;
        while (minimiser->status() == Minimiser::Status::descending) minimiser->descend();
        EXPECT_EQ(minimiser->status(), Minimiser::Status::converged) << scale;

        // The forces that it gives would stretch no bond.
        const std::vector<Vec3> x = onEveryRank(minimiser->positions()), f = onEveryRank(minimiser->forces());
        for (const auto& [a, b] : {std::pair{0, 1}, std::pair{0, 2}, std::pair{1, 2}})
            EXPECT_NEAR(dot(f[a] - f[b], x[a] - x[b]) / norm(x[a] - x[b]), 0, 0.5);
    }
}

TEST_P(LongRun, IsTheSameBitForBitWhenReproducible)
{
    System system =
        withCoupling(withSitesAndRestraints(chainInWater(GetParam().kind == DeviceKind::gpu ? 12000 : 648)));
    system.model.settings.thermostat.interval = system.model.settings.barostat.interval = 20;
    system.model.settings.comRemovalInterval = 100;
    system.model.settings.timeStep = 0.001;
    PlanRequest wanted = request();
    wanted.reproducible = true;
    const auto run = [&] {
        Device device(GetParam().kind);
        Simulation simulation(system, planRun(system, wanted), resources(device));
        return after(GetParam().kind == DeviceKind::gpu ? 10000 : 300, simulation);
    };
    const StepResult first = run(), second = run();
    EXPECT_TRUE(first.positions == second.positions && first.velocities == second.velocities);
    EXPECT_EQ(first.observables->conservedEnergy, second.observables->conservedEnergy);
}

TEST_P(LongRun, RemovesTheMotionOfTheCentreOfMass)
{
    System system = coarseGrainedWater(4);
    system.model.settings.continuation = true;
    for (Vec3& velocity : system.velocities) velocity.y += 0.1F;
    Device device(GetParam().kind);
    Simulation simulation(system, planRun(system, request()), resources(device));
    Vec3 mean{};
    for (const Vec3& velocity : onEveryRank(after(5, simulation).velocities))
        mean += (1 / float(system.positions.size())) * velocity;
    EXPECT_LT(norm(mean), 1e-6);
}

INSTANTIATE_TEST_SUITE_P(, LongRun, testing::Values(cpu, realGpu), testing::PrintToStringParamName());

} // namespace
} // namespace halite
