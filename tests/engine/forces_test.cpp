#include "md/share_out.hpp"
#include "nbnxm_cpu/cpu_backend.hpp"
#include "tests/engine/backends.hpp"
#include "tests/engine/reference.hpp"
#include "tests/engine/systems.hpp"

#include <random>

namespace halite {
namespace {

/// The Ewald polynomial errs by 2e-5 at ewald-rtol = 1e-5, and sums in float by a tenth of that.
constexpr double forceTolerance = 5e-5;

/// A mesh so fine that PME is the Ewald sum to well within the tolerance.
System withExactMesh(System system)
{
    InteractionSettings& s = system.model.settings.interactions;
    s.pmeOrder = 6;
    const auto points = [](const Vec3d& edge) { return 2 * int(norm(edge) / 0.1); };
    s.pmeMesh = {points(system.box.a), points(system.box.b), points(system.box.c)};
    s.dispersionCorrection = DispersionCorrection::none;
    return system;
}

System withReactionField(System system)
{
    InteractionSettings& s = system.model.settings.interactions;
    s.coulomb = CoulombKind::reactionField;
    s.epsilonR = 2;
    s.epsilonRf = 1e9;
    s.dispersionCorrection = DispersionCorrection::none;
    return system;
}

void expectMatch(const Evaluation& got, const Reference& wanted)
{
    EXPECT_LT(relativeRms(got.forces, wanted.forces), forceTolerance);
    for (const ForceSums::Term& term : got.sums.terms())
        if (term.isPotential) {
            EXPECT_NEAR(got.sums[term.name], wanted.sums[term.name], 2e-5 * std::abs(wanted.sums[term.name]) + 5e-3)
                << term.name;
        }
}

class Forces : public BackendTest {
protected:
    void expectMatchesReference(const System& system, std::optional<Int3> domains = std::nullopt) const
    {
        expectMatch(evaluated(system, domains), referenceFor(system));
    }
};

TEST_P(Forces, MatchTheEwaldSum)
{
    expectMatchesReference(withExactMesh(chainInWater()));
}

TEST_P(Forces, MatchInATriclinicBoxCutAlongEachVector)
{
    const System system = withExactMesh(inTriclinicBox(chainInWater()));
    const Reference wanted = referenceFor(system);
    const int n = ranks.size();
    for (const Int3 domains : {Int3{n, 1, 1}, Int3{1, n, 1}, Int3{1, 1, n}})
        expectMatch(evaluated(system, domains), wanted);
}

TEST_P(Forces, MatchWithAnLjTableAndAShorterUnshiftedLj)
{
    System system = withExactMesh(chainInWater());
    Topology& topology = system.model.topology;
    topology.lennardJones[1 * topology.ljTypeCount + 2] =
        topology.lennardJones[2 * topology.ljTypeCount + 1] = {1e-4F, 1e-8F};
    InteractionSettings& s = system.model.settings.interactions;
    s.vdwCutoff = 0.7;
    s.vdwModifier = VdwModifier::none;
    s.shiftCoulomb = false;
    s.ewaldTolerance = 1e-6;
    expectMatchesReference(system);
}

TEST_P(Forces, MatchWithFewAndManyLjTypes)
{
    for (const int types : {20, 70}) expectMatchesReference(withReactionField(withManyLjTypes(chainInWater(), types)));
}

TEST_P(Forces, MatchWithEmptyDomains)
{
    expectMatchesReference(withReactionField(withVacuum(chainInWater(), 6)), Int3{ranks.size(), 1, 1});
}

TEST_P(Forces, MatchWhenAClusterNeedsSeveralRows)
{
    System system = withReactionField(chainInWater(4000));
    InteractionSettings& s = system.model.settings.interactions;
    s.coulombCutoff = s.vdwCutoff = 1.4;
    expectMatchesReference(system);
}

TEST_P(Forces, MatchWithExclusionsEverywhere)
{
    System system = withReactionField(chainInWater());
    Topology& topology = system.model.topology;
    MoleculeType all{.name = "All", .residues = {{"ALL", 1}}};
    std::vector<int> moleculeOf;
    topology.forEachMolecule([&](int type, int first) {
        for (const Atom& atom : topology.moleculeTypes[type].atoms) {
            all.atoms.push_back(atom);
            moleculeOf.push_back(first);
        }
    });
    all.exclusions.resize(all.atoms.size());
    std::mt19937 random(1);
    for (int i = 0; i < int(all.atoms.size()); i++)
        for (int j = 0; j < i; j++)
            if (moleculeOf[i] == moleculeOf[j] || random() % 4 == 0) {
                all.exclusions[i].push_back(j);
                all.exclusions[j].push_back(i);
            }
    topology.moleculeTypes = {all};
    topology.blocks = {{0, 1}};
    expectMatchesReference(system);
}

TEST_P(Forces, AreNotChangedByParticlesThatLieOnAtomsAndDoNotInteract)
{
    for (const bool byTable : {false, true}) {
        System system = chainInWater();
        if (byTable) {
            system.model.settings.interactions.vdwModifier = VdwModifier::forceSwitch;
            system.model.settings.interactions.vdwSwitch = 0.6;
        }
        system.model.settings.interactions.dispersionCorrection = DispersionCorrection::none;
        const Evaluation without = evaluated(system);

        // Two on each atom, of the type of water's hydrogen. They are excluded from nothing, and form a 1-4 pair.
        const int atoms = int(system.positions.size());
        Topology& topology = system.model.topology;
        topology.blocks.push_back({int(topology.moleculeTypes.size()), atoms});
        topology.moleculeTypes.push_back({.name = "Ghosts",
                                          .atoms = {{"G1", 0, 1, 0, 1}, {"G2", 0, 1, 0, 1}},
                                          .residues = {{"GHO", 1}},
                                          .terms = {{TermKind::pair14, {0, 1}}},
                                          .exclusions = {{}, {}}});
        for (int atom = 0; atom < 2 * atoms; atom++) system.positions.push_back(system.positions[atom / 2]);
        system.velocities.resize(system.positions.size());
        system.temperatureGroup.resize(system.positions.size());
        Evaluation with = evaluated(system);
        EXPECT_NEAR(with.sums.potential(), without.sums.potential(), 0.02);
        EXPECT_NEAR(with.sums.virial.trace(), without.sums.virial.trace(), 0.2);
        for (int ghost = atoms; ghost < 3 * atoms; ghost++) ASSERT_EQ(norm(with.forces[ghost]), 0);
        with.forces.resize(atoms);
        EXPECT_LT(relativeRms(with.forces, without.forces), forceTolerance);
    }
}

TEST_P(Forces, AreNotFiniteForParticlesAtOnePlaceThatDoInteract)
{
    for (const Fluid& fluid : {Fluid{.cellsPerSide = 2}, Fluid{.cellsPerSide = 2, .epsilon = 0, .charge = 0.01}}) {
        System system = fluidOf(fluid);
        system.positions[3] = system.positions[2];
        const std::vector<Vec3> forces = evaluated(system).forces;
        EXPECT_FALSE(std::isfinite(norm(forces[3])));
        EXPECT_TRUE(std::isfinite(norm(forces[7])));
    }
}

TEST_P(Forces, DoNotChangeWhenAtomsAreMovedByBoxVectors)
{
    System system = inTriclinicBox(chainInWater());
    const Evaluation before = evaluated(system);
    std::mt19937 random(2);
    std::uniform_int_distribution<int> steps(-1, 1);
    for (Vec3& position : system.positions)
        position += system.box.cartesian(Int3{steps(random), steps(random), steps(random)}.as<double>()).as<float>();
    EXPECT_LT(relativeRms(evaluated(system).forces, before.forces), forceTolerance);
}

TEST_P(Forces, DoNotDependOnHowManyRanksShareTheFft)
{
    // In a long box a rank's window is a small part of the mesh. It may be cut along the slabs' axis or along the rows.
    for (const int axis : {0, 2}) {
        System system = withVacuum(inTriclinicBox(chainInWater()), 3);
        Int3 domains{1, 1, 1};
        domains[axis] = ranks.size();
        InteractionSettings& s = system.model.settings.interactions;
        if (axis == 2) {
            system.box.c.z *= 3;
            s.pmeMesh.z *= 3;
            s.correctsForSlab = true;
        }
        Device host(DeviceKind::cpu), device(GetParam().kind);
        const Evaluation wanted = evaluate(system, planEvaluation(system, {}), {Communicator::self(), host, true});
        for (const int sharers : {1, (ranks.size() + 1) / 2, ranks.size()}) {
            RunPlan plan = planEvaluation(system, {.ranks = ranks.size(), .domains = domains});
            plan.pme.fftRanks = sharers;
            EXPECT_EQ(plan.pme.localGrids.back().size[axis] < plan.pme.points[axis], ranks.size() > 1);
            const Evaluation got = evaluate(system, plan, resources(device));
            EXPECT_LT(relativeRms(onEveryRank(got.forces), wanted.forces), 1e-5) << axis << sharers;
            EXPECT_NEAR(got.sums[energy::coulombReciprocal], wanted.sums[energy::coulombReciprocal], 2e-3);
            EXPECT_NEAR(got.sums.virial.xy, wanted.sums.virial.xy, 0.05);
        }
    }
}

TEST_P(Forces, ConvergeWithThePmeOrder)
{
    System system = chainInWater();
    const Reference wanted = referenceFor(system);
    // The usual spacing is 0.12 of the cut-off, at which order 4 errs by about a thousandth.
    const int points = int(std::ceil(system.box.a.x / (0.12 * system.model.settings.interactions.coulombCutoff)));
    system.model.settings.interactions.pmeMesh = {points, points, points};
    double allowed = 2e-3;
    for (const int order : {4, 5, 6}) {
        system.model.settings.interactions.pmeOrder = order;
        const double error = relativeRms(evaluated(system).forces, wanted.forces);
        EXPECT_LT(error, allowed) << "order " << order;
        allowed = error / 2;
    }
}

TEST_P(Forces, HaveTheVirialThatStrainingTheBoxShows)
{
    const System system = withExactMesh(inTriclinicBox(chainInWater()));
    const Tensor direction{1, -0.7, 0.4, 0.9, -0.6, 0.8}, v = evaluated(system).sums.virial;
    constexpr double step = 1e-7;
    const double slope = (referenceFor(system, step * direction).sums.potential() -
                          referenceFor(system, -step * direction).sums.potential()) /
                         (2 * step);
    const Tensor& e = direction;
    EXPECT_NEAR(2 * (v.xx * e.xx + v.yy * e.yy + v.zz * e.zz + v.xy * e.xy + v.xz * e.xz + v.yz * e.yz), slope,
                1e-4 * std::abs(v.trace()));
}

INSTANTIATE_TEST_SUITE_P(, Forces, testing::Values(cpu, emulated, realGpu, realGpuWithHostState),
                         testing::PrintToStringParamName());

void expectEveryInstructionSetToMatch(System system)
{
    for (MoleculeType& molecule : system.model.topology.moleculeTypes) molecule.terms.clear();
    const Reference wanted = referenceFor(system);
    const RunPlan plan = planEvaluation(system, {});
    Device device(DeviceKind::cpu);
    Stream stream(device, "local");
    HomeAtoms home(Routes(Communicator::self(), device), plan.domains, plan.reach, stream, plan.groups.members(),
                   shareOut(system, plan.startOf(system), plan, Communicator::self()));
    home.repartition(system.box);
    const Buffer<Vec3> noPositions(device, "none");
    const Buffer<AtomIdentity> noIdentities(device, "none");
    const Bounds bounds = domainBounds(plan.domains, 0, system.box, plan.reach, false);

    ASSERT_FALSE(usableSimdKernels().empty());
    for (const SimdKernels& kernels : usableSimdKernels()) {
        const StepParameters parameters(stream, system.box);
        PairForces pairs(system.model, plan.split(), plan.list, plan.survey.density,
                         std::make_unique<CpuPairBackend>(kernels), {&stream, &stream}, parameters);
        pairs.buildGrid({{{home.positions(), home.identities(), bounds}, {noPositions, noIdentities, bounds}},
                         system.box,
                         {1, 1, 1}});
        pairs.search(Locality::local);
        pairs.addForces(Locality::local, {});
        Buffer<Vec3> forces(device, "forces", home.count());
        pairs.grid().forcesOut(stream, Locality::local, nullptr, forces);
        EXPECT_LT(relativeRms(home.gather(forces), wanted.forces), forceTolerance) << kernels.name;
    }
}

TEST(Simd, EveryInstructionSetOfThisCpuMatchesAllPairs)
{
    expectEveryInstructionSetToMatch(withReactionField(chainInWater()));
    expectEveryInstructionSetToMatch(withReactionField(withManyLjTypes(chainInWater(), 32)));
}

} // namespace
} // namespace halite
