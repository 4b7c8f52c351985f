#include "md/run_plan.hpp"

#include "core/error.hpp"
#include "core/units.hpp"
#include "nbnxm/missed_pairs.hpp"
#include "physics/electrostatics.hpp"
#include "physics/lj_pme.hpp"
#include "pme/fft.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <set>

namespace halite {
namespace {

void refuseUnsupported(const Model& model, bool forDynamics)
{
    std::vector<std::string_view> names;
    for (const Unsupported& feature : model.unsupported)
        if (forDynamics || feature.scope == Unsupported::Scope::forces) names.push_back(feature.name);
    if (!names.empty()) throw InputError(model.origin, "Halite does not support {}", fmt::join(names, "; "));
}

void checkInteractions(const System& system)
{
    const Model& model = system.model;
    const InteractionSettings& s = model.settings.interactions;
    if (s.coulombCutoff > longestCutoff(system.box))
        throw InputError(model.origin, "rcoulomb = {:g} nm exceeds half the box ({:.4g} nm); enlarge the box",
                         s.coulombCutoff, longestCutoff(system.box));
    if (s.vdwCutoff > s.coulombCutoff)
        throw InputError(model.origin, "rvdw = {:g} nm exceeds rcoulomb = {:g} nm; make them equal", s.vdwCutoff,
                         s.coulombCutoff);
    std::size_t kinds = 0;
    for (const MoleculeType& molecule : model.topology.moleculeTypes) kinds += molecule.atoms.size();
    if (kinds > mostAtomKinds)
        throw InputError(model.origin, "the molecule types have {} atoms between them; Halite takes {}", kinds,
                         mostAtomKinds);
    if (!s.hasMesh()) return;
    const auto [x, y, z] = s.pmeMesh;
    if (std::min({x, y, z}) < s.pmeOrder || double(x) * y * z > std::numeric_limits<int>::max())
        throw InputError(model.origin,
                         "a PME mesh of {} x {} x {} cannot be used; it needs pme-order points each way, and "
                         "under 2^31 in all",
                         x, y, z);
    // These throw if a tolerance is out of reach.
    coulombEvaluator(model);
    if (s.hasLjMesh()) fittedLjMeshShare(model);
}

/// A list looks at the nearest periodic images alone, which must then be all that a group can have within its radius.
double longestListRadius(const Box& box, double groupRadius)
{
    const Vec3d widths = faceDistances(box);
    return std::min({widths.x, widths.y, widths.z}) - 2 * groupRadius;
}

/// The share of its widths that the box is taken to keep.
double roomToShrink(const Settings& settings)
{
    return settings.barostat.kind == BarostatKind::none ? 1 : 0.8;
}

/// The greatest distance between two atoms of a listed term.
double longestTermSpan(const System& system, std::span<const Vec3> positions)
{
    const BoxF box = system.box.as<float>();
    float longest2 = 0;
    system.model.topology.forEachMolecule([&](int type, int first) {
        for (const Term& term : system.model.topology.moleculeTypes[type].terms) {
            std::array<Vec3, mostAtomsInTerm> x{};
            for (int a = 1; a < atomCountOf(term.kind); a++) {
                x[a] = x[a - 1] +
                       box.nearestImage(positions[first + term.atoms[a]] - positions[first + term.atoms[a - 1]]);
                for (int b = 0; b < a; b++) longest2 = std::max(longest2, norm2(x[a] - x[b]));
            }
        }
    });
    return std::sqrt(longest2);
}

/// The highest reference temperature or, if some atoms have no thermostat and are hotter, that of the start.
double expectedTemperature(const System& system)
{
    const ThermostatSettings& thermostat = system.model.settings.thermostat;
    double highest = 0, freedom = 0, twiceKinetic = 0;
    bool allCoupled = true;
    for (const TemperatureGroup& group : thermostat.groups) {
        const bool coupled = (thermostat.kind != ThermostatKind::none ||
                              system.model.settings.integrator == IntegratorKind::stochastic) &&
                             (group.time > 0 || (group.time == 0 && thermostat.kind == ThermostatKind::vRescale));
        if (coupled) highest = std::max(highest, group.temperature);
        for (const AnnealingPoint& point : group.annealing) highest = std::max(highest, point.temperature);
        allCoupled = allCoupled && coupled;
        freedom += group.degreesOfFreedom;
    }
    if (allCoupled || freedom <= 0) return highest;
    system.model.topology.forEachMolecule([&](int type, int id) {
        for (const Atom& atom : system.model.topology.moleculeTypes[type].atoms)
            twiceKinetic += atom.mass * norm2(system.velocities[id++]);
    });
    return std::max(highest, twiceKinetic / (freedom * boltzmann));
}

AtomClass classOf(const System& system, int atom)
{
    const auto groupIn = [&](const std::vector<std::uint8_t>& groups) { return groups.empty() ? 0 : groups[atom]; };
    return {groupIn(system.temperatureGroup), groupIn(system.comGroup), groupIn(system.freezeGroup),
            groupIn(system.energyGroup)};
}

std::vector<AtomClass> classesOf(const System& system)
{
    std::set<AtomClass> classes;
    for (int atom = 0; atom < int(system.positions.size()); atom++) classes.insert(classOf(system, atom));
    if (classes.size() > mostAtomClasses)
        throw InputError(system.model.origin,
                         "tc-grps, comm-grps, freezegrps and energygrps overlap in {} ways; Halite takes {}",
                         classes.size(), mostAtomClasses);
    return {classes.begin(), classes.end()};
}

/// All but the list and the domains. `constrained` is the model whose constraints count, or null if none do.
RunPlan planAtoms(const System& system, const Model* constrained, const PlanRequest& request)
{
    RunPlan plan{.ties = constrained ? TieTable(*constrained) : TieTable(),
                 .sites = SiteTable(system),
                 .classes = classesOf(system),
                 .density = occupiedDensity(system),
                 .pme = {system.model.settings.interactions.pmeMesh},
                 .reproducible = request.reproducible};
    plan.groups = constrained ? ConstraintGroups::of(*constrained, plan.ties) : ConstraintGroups::none(system.model);
    const std::vector<Vec3> positions = plan.sites.placedPositions(system);
    // A term's span changes as it vibrates and twists. If one outgrows this, the search finds it missing and stops.
    plan.reach = {.interaction = 1.25 * longestTermSpan(system, positions),
                  .group = plan.groups.radius(system.model.topology, system.box, positions)};
    return plan;
}

void layOutMesh(RunPlan& plan, const System& system, bool onGpu)
{
    // The list's buffer is some three standard deviations of the flight of the fastest kind of atom.
    const InteractionSettings& s = system.model.settings.interactions;
    const double drift = std::max(0.4, 2 * (plan.list.outerRadius - s.coulombCutoff) + 0.1);
    const Vec3d widths = roomToShrink(system.model.settings) * faceDistances(system.box);
    const Vec3d margin = (plan.reach.group + drift) * Vec3d{1 / widths.x, 1 / widths.y, 1 / widths.z};
    for (int rank = 0; rank < plan.domains.count(); rank++) {
        const Int3 cell = plan.domains.cellOf(rank);
        plan.pme.windows.push_back(windowAround(plan.domains.corner(cell) - margin,
                                                plan.domains.corner(cell + Int3{1, 1, 1}) + margin, plan.pme.points,
                                                s.pmeOrder));
    }
    plan.pme.fftRanks = fftRanksFor(plan.pme.points, plan.domains.count(), onGpu);
}

RunPlan withListAndDomains(RunPlan plan, const ListPlan& list, const System& system, const PlanRequest& request)
{
    plan.list = list;
    plan.reach.interaction = std::max(plan.reach.interaction, list.outerRadius);
    plan.domains = request.domains ? DomainGrid{*request.domains}
                                   : chooseDomainGrid(system.box, request.ranks, plan.reach.haloWidth());
    const auto [x, y, z] = plan.domains.cells;
    if (std::min({x, y, z}) < 1 || double(x) * y * z != request.ranks)
        throw InputError("-dd", "{} x {} x {} domains do not match the {} rank(s); their product must", x, y, z,
                         request.ranks);
    if (system.model.settings.interactions.hasMesh()) layOutMesh(plan, system, request.onGpu);
    return plan;
}

/// Constraints then correct a move at right angles, which keeps it downhill.
Model withUnitMasses(Model model)
{
    for (MoleculeType& molecule : model.topology.moleculeTypes)
        for (Atom& atom : molecule.atoms) atom.mass = 1;
    return model;
}

} // namespace

RunPlan planRun(const System& system, const PlanRequest& request)
{
    const Model& model = system.model;
    refuseUnsupported(model, true);
    checkInteractions(system);
    if (model.settings.integrator == IntegratorKind::steepestDescent) {
        const Model weightless = withUnitMasses(model);
        return withListAndDomains(planAtoms(system, &weightless, request), planWithoutMotion(model), system, request);
    }
    RunPlan plan = planAtoms(system, &model, request);
    const ListPlan list = planPairList(
        model, {.density = plan.density,
                .temperature = expectedTemperature(system),
                .longestRadius = roomToShrink(model.settings) * longestListRadius(system.box, plan.reach.group),
                .atomsPerRank = double(system.positions.size()) / request.ranks,
                .onGpu = request.onGpu,
                .searchInterval = request.searchInterval});
    if (request.tunePme) plan.pme.points = fastMesh(plan.pme.points);
    constexpr int shortRun = 200; // steps; trying FFTs takes about as long as they save in these
    plan.timesFfts =
        request.tunePme && !request.reproducible && (model.settings.steps < 0 || model.settings.steps >= shortRun);
    return withListAndDomains(std::move(plan), list, system, request);
}

RunPlan planEvaluation(const System& system, const PlanRequest& request)
{
    refuseUnsupported(system.model, false);
    checkInteractions(system);
    return withListAndDomains(planAtoms(system, nullptr, request), planWithoutMotion(system.model), system, request);
}

RunState RunPlan::startOf(const System& system) const
{
    const Settings& settings = system.model.settings;
    return {settings.firstStep,
            system.box,
            sites.placedPositions(system),
            system.velocities,
            {.boxVelocity = settings.barostat.boxVelocity}};
}

std::vector<AtomRecord> RunPlan::share(const System& system, const RunState& state, const Communicator& ranks) const
{
    const std::vector<Int3>& frozenAxes = system.model.settings.frozenAxes;
    const Range atoms = Range{0, int(state.positions.size())}.piece(ranks.rank(), ranks.size());
    std::vector<AtomRecord> records;
    records.reserve(atoms.size());
    system.model.topology.forEachMolecule([&](int type, int first) {
        if (first < atoms.begin || first >= atoms.end) return;
        for (const ConstraintGroups::Group& group : groups.groupsOf(type)) {
            const Vec3d lead = state.positions[first + group.front()].as<double>();
            for (const int atom : group) {
                const int id = first + atom;
                const AtomClass own = classOf(system, id);
                const Vec3d whole = lead + state.box.nearestImage(state.positions[id].as<double>() - lead);
                const Int3 isFree = Int3{1, 1, 1} - (frozenAxes.empty() ? Int3{} : frozenAxes[own.freezeGroup]);
                records.push_back({whole.as<float>(),
                                   scaled(isFree.as<float>(), state.velocities[id]),
                                   {id, unsigned(groups.firstKindOf(type) + atom),
                                    unsigned(std::ranges::lower_bound(classes, own) - classes.begin())}});
            }
        }
    });
    return records;
}

std::optional<std::string> outgrown(const RunPlan& plan, const InteractionSettings& settings, const Box& box)
{
    if (!(settings.coulombCutoff <= longestCutoff(box)))
        return fmt::format("rcoulomb = {:g} nm now exceeds half the box", settings.coulombCutoff);
    if (plan.list.outerRadius > longestListRadius(box, plan.reach.group))
        return fmt::format("the list radius of {:.3f} nm is now too long for the box", plan.list.outerRadius);
    return std::nullopt;
}

} // namespace halite
