#include "tests/engine/systems.hpp"

#include "core/base/units.hpp"
#include "io/input/water_box.hpp"
#include "physics/listed_terms.hpp"
#include "physics/pull/tables.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

namespace halite {
namespace {

struct LjType {
    double sigma, epsilon;
};

void setLorentzBerthelot(Topology& topology, const std::vector<LjType>& types)
{
    topology.ljTypeCount = int(types.size());
    topology.lennardJones.clear();
    for (const LjType& a : types)
        for (const LjType& b : types) {
            const double sigma6 = std::pow((a.sigma + b.sigma) / 2, 6),
                         c6 = 4 * std::sqrt(a.epsilon * b.epsilon) * sigma6;
            topology.lennardJones.push_back({float(c6), float(c6 * sigma6)});
        }
}

enum ChainType : int { waterOxygen, noLj, carbon, hydrogen };

std::vector<LjType> chainTypes()
{
    return {{0.3166, 0.65}, {0, 0}, {0.34, 0.45}, {0.25, 0.07}};
}

class ChainBuilder {
public:
    MoleculeType molecule{.name = "Chain", .residues = {{"CHN", 1}}};
    std::vector<Vec3> positions;

    ChainBuilder()
    {
        // A helix through the box's corner, and then a methane that is part of the molecule but bonded to nothing.
        const std::vector<int> hydrogens{3, 2, 1, 0, 2, 1, 2, 3, 4};
        const int backbone = int(hydrogens.size()) - 1;
        std::vector<int> carbons;
        for (int k = 0; k <= backbone; k++) {
            const float turn = 2.2F * float(k), along = 0.11F * float(k) + (k == backbone ? 0.4F : 0) - 0.4F;
            const Vec3 outward{0, std::cos(turn), std::sin(turn)}, around{0, -outward.z, outward.y}, axis{1, 0, 0};
            carbons.push_back(add("C", 12, k % 2 == 0 ? -0.2F : 0.1F, carbon, along * axis + 0.06F * outward));
            const std::array directions{outward + 1.3F * around, outward - 1.3F * around,
                                        (k == 0 ? -1.0F : 1.0F) * axis, -1.0F * outward - 0.5F * axis};
            for (int h = 0; h < hydrogens[k]; h++) {
                const Vec3 at = positions[carbons[k]] + (0.109F / norm(directions[h])) * directions[h];
                const int atom = add("H", 1.008F, 0.06F, hydrogen, at);
                molecule.constraints.push_back({{atom, carbons[k]}, 0.109F});
                for (int other = carbons[k] + 1; other < atom; other++) addAngle(other, carbons[k], atom);
                if (k < backbone) hydrogensOnBackbone_.emplace_back(atom, k);
            }
        }
        for (const auto& [atom, k] : hydrogensOnBackbone_)
            for (const int next : {k - 1, k + 1})
                if (next >= 0 && next < backbone) addAngle(atom, carbons[k], carbons[next]);
        addBackboneTerms({carbons.begin(), carbons.end() - 1});
        excludeNeighbours(0.42F);
    }

private:
    int add(const char* name, float mass, float charge, int type, const Vec3& position)
    {
        molecule.atoms.push_back({name, 0, mass, charge, type});
        positions.push_back(position);
        return int(positions.size()) - 1;
    }

    void addAngle(int a, int b, int c)
    {
        const float now = bendingAngle<float>({positions[a], positions[b], positions[c]}).value.radians();
        molecule.terms.push_back({TermKind::angle, {a, b, c}, {now + 0.03F, 300}});
    }

    void addBackboneTerms(const std::vector<int>& c)
    {
        const std::array torsions{TermKind::properDihedral, TermKind::ryckaertBellemans, TermKind::fourierDihedral,
                                  TermKind::harmonicImproper, TermKind::periodicImproper};
        for (std::size_t k = 0; k + 1 < c.size(); k++) {
            molecule.terms.push_back(
                {TermKind::bond, {c[k + 1], c[k]}, {norm(positions[c[k]] - positions[c[k + 1]]) + 0.002F, 2e5F}});
            if (k + 2 < c.size()) addAngle(c[k], c[k + 1], c[k + 2]);
            if (k + 3 >= c.size()) continue;
            molecule.terms.push_back(
                {torsions[k % torsions.size()], {c[k], c[k + 1], c[k + 2], c[k + 3]}, {0.7F, 4, 3, -2, 1, 0.5F}});
            molecule.terms.push_back({TermKind::pair14, {c[k], c[k + 3]}, {1e-3F, 1e-6F}});
        }
    }

    void excludeNeighbours(float within)
    {
        molecule.exclusions.resize(positions.size());
        for (int a = 0; a < int(positions.size()); a++)
            for (int b = 0; b < int(positions.size()); b++)
                if (a != b && norm(positions[a] - positions[b]) < within) molecule.exclusions[a].push_back(b);
    }

    std::vector<std::pair<int, int>> hydrogensOnBackbone_;
};

/// Takes out the waters that come too close to an atom before them. The chain is first, and stays.
void removeOverlaps(System& system)
{
    Topology& topology = system.model.topology;
    const int chainAtoms = int(topology.moleculeTypes.back().atoms.size());
    const BoxF box = system.box.as<float>();
    std::vector<Vec3> x(system.positions.begin(), system.positions.begin() + chainAtoms), v(chainAtoms);
    for (std::size_t first = chainAtoms; first < system.positions.size(); first += 3) {
        bool overlaps = false;
        for (int other = 0; other < int(x.size()); other++) {
            const float least = other < chainAtoms ? 0.28F : (other - chainAtoms) % 3 == 0 ? 0.24F : 0.15F;
            overlaps = overlaps || norm(box.nearestImage(system.positions[first] - x[other])) < least;
        }
        for (std::size_t atom = first; atom < first + 3 && !overlaps; atom++) {
            x.push_back(system.positions[atom]);
            v.push_back(system.velocities[atom]);
        }
    }
    const int waters = (int(x.size()) - chainAtoms) / 3;
    topology.blocks = {{1, 1}, {0, waters}};
    system.positions = x;
    system.velocities = v;
    system.temperatureGroup.assign(x.size(), 1);
    std::fill_n(system.temperatureGroup.begin(), chainAtoms, 0);
    const double chainFreedom = 3.0 * chainAtoms - double(topology.moleculeTypes.back().constraints.size());
    system.model.settings.thermostat.groups = {{"Chain", chainFreedom, 300, 0.1},
                                               {"Water", 6.0 * waters - 3, 300, 0.1}};
}

} // namespace

System chainInWater(int atoms)
{
    System system = waterBox(atoms);
    Topology& topology = system.model.topology;
    for (Atom& atom : topology.moleculeTypes.front().atoms) atom.ljType = atom.mass > 2 ? waterOxygen : noLj;
    setLorentzBerthelot(topology, chainTypes());
    topology.coulomb14Scale = 0.8F;
    const ChainBuilder chain;
    topology.moleculeTypes.push_back(chain.molecule);
    system.positions.insert(system.positions.begin(), chain.positions.begin(), chain.positions.end());
    system.velocities.insert(system.velocities.begin(), chain.positions.size(), Vec3{});
    removeOverlaps(system);
    system.model.settings.thermostat.kind = ThermostatKind::none;
    return system;
}

System inTriclinicBox(System system)
{
    Box& box = system.box;
    box.b.x = -box.a.x / 3;
    box.c.x = box.a.x / 2;
    box.c.y = -box.b.y / 2;
    removeOverlaps(system);
    return system;
}

System withManyLjTypes(System system, int oxygenTypes)
{
    Topology& topology = system.model.topology;
    std::vector<LjType> types = chainTypes();
    const int firstHydrogen = int(types.size()), firstWater = int(topology.moleculeTypes.size());
    types.insert(types.end(), 2, {0.04, 0.19});
    for (int kind = 0; kind < oxygenTypes; kind++) {
        MoleculeType water = topology.moleculeTypes.front();
        water.atoms[0].ljType = int(types.size());
        water.atoms[1].ljType = firstHydrogen;
        water.atoms[2].ljType = firstHydrogen + 1;
        topology.moleculeTypes.push_back(water);
        types.push_back({0.3166, 0.3 + 0.7 * kind / oxygenTypes});
    }
    setLorentzBerthelot(topology, types);
    const auto waters = topology.blocks.back().count;
    topology.blocks.pop_back();
    for (int water = 0; water < waters; water++) topology.blocks.push_back({firstWater + water % oxygenTypes, 1});
    system.model.settings.interactions.vdwModifier = VdwModifier::forceSwitch;
    system.model.settings.interactions.vdwSwitch = 0.6;
    return system;
}

System withSitesAndRestraints(System system)
{
    Topology& topology = system.model.topology;
    MoleculeType &water = topology.moleculeTypes.front(), &chain = topology.moleculeTypes.back();
    water.atoms.push_back({"MW", 0, 0, std::exchange(water.atoms[0].charge, 0), noLj});
    water.sites = {{SiteKind::outOfPlane, 3, {0, 1, 2}, {0.1F, 0.1F, 0.5F}}};
    water.exclusions = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}};
    for (auto end = std::ssize(system.positions); end > std::ssize(chain.atoms); end -= 3) {
        system.positions.insert(system.positions.begin() + end, Vec3(system.positions[end - 3]));
        system.velocities.insert(system.velocities.begin() + end, Vec3{});
        system.temperatureGroup.push_back(1);
    }

    chain.positionRestraints = {{0, false, {500, 0, 1000}}, {4, true, {800, 800, 0}, 0.02F}};
    topology.referencePositions = {
        {.id = 0, .fixed = system.positions[0] + Vec3{0.1F, 0, 0.05F}},
        {.id = 4, .scaled = system.box.as<float>().fractional(system.positions[4] + Vec3{0, 0.1F, 0})}};
    chain.terms.push_back({TermKind::cmap, {0, 4, 7, 9, 10}, {0}});
    topology.cmapGrids = {2, {{1, 2, 3, 4}, {-3, 1, 0, 2}, {4, -2, 1, 0}, {0, 3, -1, 1}}};
    return system;
}

System withConstraintNetwork(System system)
{
    MoleculeType& chain = system.model.topology.moleculeTypes.back();
    const auto constrain = [&](int a, int b) {
        chain.constraints.push_back({{a, b}, norm(system.positions[a] - system.positions[b])});
    };
    for (const Term& term : chain.terms)
        if (term.kind == TermKind::bond) constrain(term.atoms[0], term.atoms[1]);
    std::erase_if(chain.terms, [](const Term& term) { return term.kind == TermKind::bond; });
    constrain(1, 2);
    return system;
}

System withSitesOfEveryKind(System system)
{
    MoleculeType& chain = system.model.topology.moleculeTypes.back();
    const int first = int(chain.atoms.size());
    const std::vector<VirtualSite> sites{{SiteKind::linear, first, {0, 4, 7, 9, 10}, {0.2F, 0.3F, 0.1F, 0.2F}},
                                         {SiteKind::fixedDistance, first + 1, {4, 7}, {0.05F}},
                                         {SiteKind::fixedDistance, first + 2, {4, 0, 7}, {0.4F, -0.04F}},
                                         {SiteKind::fixedDistance, first + 3, {7, 4, 9, 8}, {0.3F, 0.4F, -0.05F}},
                                         {SiteKind::fixedAngle, first + 4, {9, 7, 4}, {-0.02F, 0.04F}},
                                         {SiteKind::alongNormal, first + 5, {7, 4, 9, 8}, {0.9F, 1.1F, 0.05F}},
                                         {SiteKind::outOfPlane, first + 6, {first + 1, 9, first + 4}, {0.3F, 0.2F, 1}}};
    for (const VirtualSite& site : sites) {
        chain.atoms.push_back({"V", 0, 0, site.site % 2 == 0 ? 0.1F : -0.1F, noLj});
        chain.exclusions.emplace_back();
        for (int other = 0; other < site.site; other++) {
            chain.exclusions[other].push_back(site.site);
            chain.exclusions[site.site].push_back(other);
        }
    }
    chain.sites = sites;
    system.positions.insert(system.positions.begin() + first, sites.size(), Vec3{});
    system.velocities.insert(system.velocities.begin() + first, sites.size(), Vec3{});
    system.temperatureGroup.insert(system.temperatureGroup.begin() + first, sites.size(), 0);
    return system;
}

System withPerturbedAtoms(System system)
{
    system.model.settings.freeEnergy = {.isOn = true, .softCore = {.alpha = 0.5}};
    std::vector<Atom>& atoms = system.model.topology.moleculeTypes.back().atoms;
    for (const int vanishing : {0, 1, 2, 3}) atoms[vanishing].stateB = {atoms[vanishing].mass, 0, noLj};
    atoms[7].stateB = {atoms[7].mass, 0.5F, waterOxygen};
    atoms[10].stateB = {atoms[10].mass, -0.6F, atoms[10].ljType};
    return system;
}

System withPerturbedTerms(System system)
{
    Topology& topology = system.model.topology;
    MoleculeType& chain = topology.moleculeTypes.back();
    for (Term& term : chain.terms) {
        if (term.kind == TermKind::cmap) continue;
        TermParameters b = term.parameters;
        b[0] *= 1.02F;
        b[1] *= 0.7F;
        term.parametersB = b;
    }
    if (!chain.positionRestraints.empty()) {
        chain.positionRestraints.front().stiffnessB = {100, 300, 0};
        topology.referencePositionsB = topology.referencePositions;
        for (ReferencePosition& reference : topology.referencePositionsB) reference.fixed.x += 0.05F;
    }
    const int oxygen = int(chain.atoms.size());
    topology.intermolecularTerms = {{TermKind::harmonicPotential, {4, oxygen}, {0.5F, 0}, TermParameters{0.6F, 200}},
                                    {TermKind::angle, {0, 4, oxygen}, {1.5F, 10}, TermParameters{1.5F, 40}},
                                    {TermKind::harmonicImproper, {0, 4, oxygen, oxygen + 1}, {1, 5}}};
    return system;
}

System withPerturbedDynamics(System system)
{
    MoleculeType& chain = system.model.topology.moleculeTypes.back();
    for (Atom& atom : chain.atoms) {
        atom.stateB = atom.inStateB();
        atom.stateB->mass += 10;
    }
    for (Constraint& constraint : chain.constraints) constraint.lengthB = 1.03F * constraint.length;
    return system;
}

System withPullGroups(System system, const std::vector<PullCoordinate>& coordinates)
{
    const auto run = [](int begin, int end) {
        std::vector<int> atoms(end - begin);
        std::iota(atoms.begin(), atoms.end(), begin);
        return atoms;
    };
    const int chain = int(system.model.topology.moleculeTypes.back().atoms.size()), all = int(system.positions.size());
    int water = chain;
    const auto isNear = [&](int atom) {
        return norm(system.box.as<float>().nearestImage(system.positions[atom])) < 0.45F;
    };
    while (!isNear(water)) water += 3;
    system.model.settings.pull = {.groups = {{},
                                             {{0, 1, 4}, {1, 5, 2}, 0},
                                             {run(9, 15), {}, 10},
                                             {run(water, water + 3), {}, water},
                                             {run(chain - 5, chain), {}, chain - 5},
                                             {run(chain, all), {}, chain},
                                             {run(0, chain)}},
                                  .coordinates = coordinates,
                                  .expressions = std::vector<std::string>(coordinates.size()),
                                  .cylinderRadius = 0.6};
    return system;
}

System withEveryKindOfPulling(System system)
{
    system = withPullGroups(
        std::move(system), {{.kind = PullKind::constraint, .groups = {2, 3}, .rate = 0.5},
                            {PullKind::umbrella, PullGeometry::cylinder, {5, 1}, {0, 0, 1}, {}, {0, 0, 1}, 0.1, 1, 500},
                            {.geometry = PullGeometry::transformation, .stiffness = 100}});
    PullSettings& pull = system.model.settings.pull;
    pull.expressions.back() = "x2^2 + t";
    pull.followsCentres = true;
    pull.positions = pull.forces = {7, true};
    pull.coordinates.front().reference = PullTables(system.model).valuesOf(system.positions, system.box, 0, "").front();
    return system;
}

System withAwh(System system, bool isAlongLambda)
{
    system = withPullGroups(std::move(system), {{PullKind::external, PullGeometry::distance, {1, 2}},
                                                {PullKind::external, PullGeometry::distance, {2, 3}}});
    const std::vector<double> values = PullTables(system.model).valuesOf(system.positions, system.box, 0, "");
    if (isAlongLambda) system = withPerturbedAtoms(std::move(system));
    Settings& settings = system.model.settings;
    settings.barostat.temperature = 300;
    settings.awh = {
        .isConvolved = !isAlongLambda, .seed = 5, .outputInterval = 7, .sampleInterval = 2, .samplesPerUpdate = 3};
    for (const int number : {0, 1})
        settings.awh.biases.push_back(
            {{{false, number, values[number] - 0.04, values[number] + 0.06, 0, 0, 3e4, 0.5}}});
    if (!isAlongLambda) return system;
    settings.awh.biases.front().dimensions.push_back({.isLambda = true, .end = 2, .diffusion = 1});
    settings.freeEnergy.states = {{}, {{0, 0, 0.01, 0.002, 0, 0}}, {{0, 0, 0.02, 0.004, 0, 0}}};
    settings.freeEnergy.state = 1;
    settings.freeEnergy.isSteered = true;
    return system;
}

System withVacuum(System system, double times)
{
    system.box.a.x *= times;
    system.model.settings.interactions.pmeMesh.x *= int(times);
    return system;
}

System coarseGrainedWater(int cellsPerSide)
{
    constexpr double cell = 0.79, mass = 72, temperature = 320;
    System system{.model = {.origin = "coarse-grained water"}};
    std::mt19937 random(7);
    std::normal_distribution<float> speed(0, float(std::sqrt(boltzmann * temperature / mass)));
    // Face-centred cubic, with vacancies so that it melts.
    const int sites = 2 * cellsPerSide;
    for (int k = 0; k < sites * sites * sites; k++) {
        const Int3 site{k / (sites * sites), k / sites % sites, k % sites};
        if ((site.x + site.y + site.z) % 2 != 0 || k % 13 == 0) continue;
        system.positions.push_back(float(cell / 2) * site.as<float>());
        system.velocities.push_back({speed(random), speed(random), speed(random)});
    }
    const int atoms = int(system.positions.size());
    system.box = rectangularBox(cell * cellsPerSide, cell * cellsPerSide, cell * cellsPerSide);
    Topology& topology = system.model.topology;
    topology.moleculeTypes = {
        {.name = "W", .atoms = {{"W", 0, mass, 0, 0}}, .residues = {{"W", 1}}, .exclusions = {{}}}};
    topology.blocks = {{0, atoms}};
    setLorentzBerthelot(topology, {{0.47, 4.65}});
    Settings& settings = system.model.settings;
    settings.timeStep = 0.02;
    settings.comRemovalInterval = 100;
    settings.interactions = {.coulomb = CoulombKind::cutoff, .coulombCutoff = 1.1, .vdwCutoff = 1.1};
    settings.thermostat = {ThermostatKind::vRescale, 10, {{"System", 3.0 * atoms - 3, temperature, 1}}};
    return system;
}

System fluidOf(const Fluid& fluid)
{
    const int side = fluid.cellsPerSide, atoms = side * side * side;
    const double spacing = std::cbrt(1 / fluid.density);
    System system{.model = {.origin = "fluid"}, .box = rectangularBox(side * spacing, side * spacing, side * spacing)};
    std::mt19937 random(fluid.seed);
    std::normal_distribution<float> speed(0, float(std::sqrt(boltzmann * fluid.temperature / fluid.mass)));
    std::uniform_real_distribution<float> offset(0, float(std::max(0.0, spacing - fluid.sigma)));
    for (int k = 0; k < atoms; k++) {
        const Int3 cell{k / (side * side), k / side % side, k % side};
        system.positions.push_back(float(spacing) * cell.as<float>() +
                                   Vec3{offset(random), offset(random), offset(random)});
        system.velocities.push_back({speed(random), speed(random), speed(random)});
    }
    Topology& topology = system.model.topology;
    topology.moleculeTypes = {{.name = "Pair",
                               .atoms = {{"A", 0, float(fluid.mass), float(fluid.charge), 0},
                                         {"B", 0, float(fluid.mass), float(-fluid.charge), 0}},
                               .residues = {{"AB", 1}},
                               .exclusions = {{}, {}}}};
    topology.blocks = {{0, atoms / 2}};
    setLorentzBerthelot(topology, {{fluid.sigma, fluid.epsilon}});
    Settings& settings = system.model.settings;
    settings.timeStep = fluid.timeStep;
    settings.continuation = true;
    settings.interactions = {.coulomb = CoulombKind::reactionField};
    settings.thermostat.groups = {{"System", 3.0 * atoms}};
    return system;
}

} // namespace halite
