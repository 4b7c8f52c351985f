#include "io/input/tpr/input_record.hpp"

#include "io/input/tpr/choice.hpp"
#include "io/input/tpr/modules.hpp"
#include "io/input/tpr/special_methods.hpp"
#include "io/input/tpr/versions.hpp"

#include <algorithm>
#include <optional>

namespace halite::tpr {
namespace {

constexpr int lowestPmeOrder = 4, highestPmeOrder = 6;

Choice readModifier(Cursor& in, std::string_view option)
{
    // The first is the obsolete Potential-shift-Verlet.
    return readChoice(
        in, option, {"Potential-shift", "Potential-shift", "None", "Potential-switch", "Exact-cutoff", "Force-switch"});
}

Tensor readSymmetric(Cursor& in)
{
    const Vec3d x = in.vector(), y = in.vector(), z = in.vector();
    return {x.x, y.y, z.z, y.x, z.x, z.y};
}

bool hasConstraints(const Topology& topology)
{
    return std::ranges::any_of(topology.blocks, [&](const MoleculeBlock& block) {
        return !topology.moleculeTypes[block.type].constraints.empty();
    });
}

/// The record is one long run of fields. Each method takes the next few.
class RecordReader {
public:
    RecordReader(Cursor& in, Topology& topology, const AtomGroups& groups, Lacking& lacking)
        : in_(in), topology_(topology), groups_(groups), lacking_(lacking)
    {
    }

    Settings read();

private:
    void readBoundaries();
    void readIntegrator();
    void readEnsembleTemperature();
    void readListScheme();
    void readComRemoval();
    void readOutputAndTime();
    void readListBuffer();
    void readCoulomb();
    void readVanDerWaals();
    void readDielectrics();
    void readEwald();
    void readThermostat();
    void readBarostat();
    void readDistanceRestraints();
    void readMinimisation();
    void readConstraints();
    void readGroupOptions();
    void readTemperatureGroups(int count);
    void readFrozenAxes(int count);
    void readAnnealing();
    void readRestraintScaling();
    void skipEnergyGroupPairs(int groupCount);
    void setBarostatTemperature();

    /// In steps. For mdrun, too, what is not positive means never.
    int readInterval() { return std::max(in_.integer(), 0); }
    double readCutoff(std::string_view option);

    void require(bool holds, std::string_view option, double value, std::string_view range) const
    {
        if (!holds) in_.refuse("{} = {:g}, but it must be {}", option, value, range);
    }

    Cursor& in_;
    Topology& topology_;
    const AtomGroups& groups_;
    Lacking& lacking_;
    Settings settings_;
    bool leapFrog_ = false;
    bool verletScheme_ = false;
    bool pme_ = false, ljPme_ = false;
    std::optional<Choice> ensembleSetting_;
};

Settings RecordReader::read()
{
    in_.enter("the settings");
    readBoundaries();
    readIntegrator();
    skipMultipleTimeSteps(in_, lacking_);
    if (in_.has(version::massRepartitioning)) in_.skip({.reals = 1}); // grompp has applied it to the masses
    readEnsembleTemperature();
    settings_.output.energyCalculation = readInterval();
    readListScheme();
    readComRemoval();
    in_.skip({.integers = 2}); // for minimisers
    readOutputAndTime();
    readListBuffer();
    readCoulomb();
    readVanDerWaals();
    readDielectrics();
    readEwald();
    settings_.continuation = in_.flag();
    readThermostat();
    readBarostat();
    readRestraintScaling();
    in_.skip({.reals = 1}); // shake-tol
    skipFreeEnergy(in_, lacking_);
    readDistanceRestraints();
    in_.skip({.integers = 1, .reals = 2}); // for orientation restraints, which show in the topology
    readMinimisation();
    readConstraints();
    in_.skip({.reals = 1}); // bd-fric
    settings_.seed = std::uint64_t(in_.integer64());
    skipDrivenFlow(in_, lacking_);
    in_.skip({.integers = 4, .reals = 4}); // userint and userreal, which mdrun does not use either
    skipPulling(in_, lacking_);
    skipAwh(in_, lacking_);
    skipRotation(in_, lacking_);
    skipInteractiveMd(in_, lacking_);
    readGroupOptions();
    skipWalls(in_, lacking_);
    skipIonSwapping(in_, lacking_);
    skipQmmm(in_, lacking_);
    skipModules(in_, lacking_);
    setBarostatTemperature();
    return settings_;
}

void RecordReader::readBoundaries()
{
    if (const Choice pbc = readChoice(in_, "pbc", {"xyz", "no", "xy", "screw"}); pbc != "xyz")
        lacking_.inForces(pbc.line());
    in_.skip({.flags = 1}); // periodic-molecules: every listed term takes the nearest image anyway
}

void RecordReader::readIntegrator()
{
    const Choice integrator = readChoice(
        in_, "integrator",
        {"md", "steep", "cg", "bd", "sd2", "nm", "l-bfgs", "tpi", "tpic", "sd", "md-vv", "md-vv-avek", "mimic"});
    leapFrog_ = integrator == "md" || integrator == "sd";
    if (integrator == "sd") settings_.integrator = IntegratorKind::stochastic;
    if (integrator == "steep") settings_.integrator = IntegratorKind::steepestDescent;
    if (integrator == "tpi" || integrator == "tpic" || integrator == "mimic")
        lacking_.inForces(integrator.line()); // these change which atoms interact
    else if (!leapFrog_ && integrator != "steep")
        lacking_.inDynamics(integrator.line());

    settings_.steps = std::max<std::int64_t>(in_.integer64(), -1);
    settings_.firstStep = in_.integer64();
    if (settings_.firstStep < 0)
        lacking_.inDynamics(fmt::format("init-step = {}", std::exchange(settings_.firstStep, 0)));
    require(settings_.steps < std::numeric_limits<std::int64_t>::max() - settings_.firstStep, "init-step + nsteps",
            double(settings_.firstStep) + double(settings_.steps), "below 2^63");
    in_.skip({.integers = 1}); // simulation-part
}

void RecordReader::readEnsembleTemperature()
{
    if (!in_.has(version::ensembleTemperature)) return;
    ensembleSetting_ =
        readChoice(in_, "ensemble-temperature-setting", {"not-available", "constant", "variable", "auto"});
    settings_.barostat.temperature = std::max(in_.real(), 0.0);
}

void RecordReader::readListScheme()
{
    const Choice scheme = readChoice(in_, "cutoff-scheme", {"Verlet", "group"});
    verletScheme_ = scheme == "Verlet";
    if (!verletScheme_) lacking_.inForces(scheme.line());
    in_.skip({.integers = 1}); // no longer used
    const int interval = in_.integer();
    require(interval > 0 || !verletScheme_, "nstlist", interval, "positive");
    settings_.list.interval = std::max(interval, 1);
    in_.skip({.integers = 1, .reals = 1}); // no longer used, and rtpi
}

void RecordReader::readComRemoval()
{
    const int interval = readInterval();
    const Choice mode = readChoice(in_, "comm-mode", {"Linear", "Angular", "None", "Linear-acceleration-correction"});
    if (interval == 0 || mode == "None") return;
    if (mode == "Linear")
        settings_.comRemovalInterval = interval;
    else
        lacking_.inDynamics(mode.line());
    settings_.comGroupCount = std::max(1, int(groups_.comRemoval.names.size()));
}

void RecordReader::readOutputAndTime()
{
    OutputIntervals& output = settings_.output;
    for (int* interval : {&output.log, &output.positions, &output.velocities, &output.forces, &output.energy,
                          &output.compressedPositions})
        *interval = readInterval();
    settings_.timeAtStepZero = in_.real64();
    const double timeStep = in_.real64();
    require(timeStep > 0 || !leapFrog_, "dt", timeStep, "positive");
    if (timeStep > 0) settings_.timeStep = timeStep;
    if (const double precision = in_.real(); precision > 0) output.compressedPrecision = precision;
}

void RecordReader::readListBuffer()
{
    settings_.list.driftTolerance = in_.real();
    if (in_.has(version::pressureTolerance)) settings_.list.pressureTolerance = in_.real();
    settings_.list.radius = readCutoff("rlist");
    in_.skip({.integers = 1}); // no longer used
}

/// In the group scheme, 0 is no cut-off at all.
double RecordReader::readCutoff(std::string_view option)
{
    const double cutoff = in_.real();
    require(cutoff > 0 || (cutoff == 0 && !verletScheme_), option, cutoff, "positive");
    return cutoff;
}

void RecordReader::readCoulomb()
{
    InteractionSettings& interactions = settings_.interactions;
    const Choice kind =
        readChoice(in_, "coulombtype",
                   {"Cut-off", "Reaction-Field", "Generalized-Reaction-Field", "PME", "Ewald", "P3M-AD", "Poisson",
                    "Switch", "Shift", "User", "Generalized-Born", "Reaction-Field-nec", "Encad-shift", "PME-User",
                    "PME-Switch", "PME-User-Switch", "Reaction-Field-zero", "FMM"});
    pme_ = kind == "PME";
    if (kind == "Cut-off")
        interactions.coulomb = CoulombKind::cutoff;
    else if (kind == "Reaction-Field" || kind == "Reaction-Field-zero") // for the second, grompp sets epsilon-rf to 0
        interactions.coulomb = CoulombKind::reactionField;
    else if (!pme_)
        lacking_.inForces(kind.line());

    const Choice modifier = readModifier(in_, "coulomb-modifier");
    interactions.shiftCoulomb = modifier == "Potential-shift";
    if (!interactions.shiftCoulomb && modifier != "None") lacking_.inForces(modifier.line());
    in_.skip({.reals = 1}); // rcoulomb-switch
    interactions.coulombCutoff = readCutoff("rcoulomb");
}

void RecordReader::readVanDerWaals()
{
    InteractionSettings& interactions = settings_.interactions;
    const Choice kind = readChoice(in_, "vdwtype", {"Cut-off", "Switch", "Shift", "User", "Encad-shift", "PME"});
    ljPme_ = kind == "PME";
    if (kind != "Cut-off" && !ljPme_) lacking_.inForces(kind.line());
    const Choice modifier = readModifier(in_, "vdw-modifier");
    interactions.vdwSwitch = in_.real();
    interactions.vdwCutoff = readCutoff("rvdw");
    if (modifier == "None") {
        interactions.vdwModifier = VdwModifier::none;
    } else if (!ljPme_ && (modifier == "Force-switch" || modifier == "Potential-switch")) {
        interactions.vdwModifier = modifier == "Force-switch" ? VdwModifier::forceSwitch : VdwModifier::potentialSwitch;
        require(interactions.vdwSwitch >= 0 && interactions.vdwSwitch < interactions.vdwCutoff, "rvdw-switch",
                interactions.vdwSwitch, "from 0 to below rvdw");
    } else if (modifier != "Potential-shift") {
        lacking_.inForces(modifier.line());
    }
    if (verletScheme_) {
        require(interactions.vdwCutoff <= interactions.coulombCutoff, "rvdw", interactions.vdwCutoff,
                "at most rcoulomb");
        require(settings_.list.driftTolerance > 0 || settings_.list.radius >= interactions.coulombCutoff, "rlist",
                settings_.list.radius, "at least rcoulomb");
    }

    const Choice correction = readChoice(in_, "DispCorr", {"no", "EnerPres", "Ener", "AllEnerPres", "AllEner"});
    if (correction == "no") return;
    interactions.dispersionCorrection =
        correction.word.ends_with("Pres") ? DispersionCorrection::energyAndPressure : DispersionCorrection::energy;
    interactions.correctsRepulsion = correction.word.starts_with("All");
    if (modifier.word.ends_with("switch"))
        require(interactions.vdwSwitch > 0, "rvdw-switch", interactions.vdwSwitch, "positive with DispCorr");
}

void RecordReader::readDielectrics()
{
    InteractionSettings& interactions = settings_.interactions;
    interactions.epsilonR = in_.real();
    interactions.epsilonRf = in_.real();
    require(interactions.epsilonR >= 0, "epsilon-r", interactions.epsilonR, "at least 0");
    require(interactions.epsilonRf >= 0 || interactions.coulomb != CoulombKind::reactionField, "epsilon-rf",
            interactions.epsilonRf, "at least 0");
    in_.skip({.reals = 1}); // table-extension
}

void RecordReader::readEwald()
{
    in_.skip({.reals = 1}); // fourierspacing, from which grompp has made the mesh
    const Int3 mesh{in_.integer(), in_.integer(), in_.integer()};
    const int order = in_.integer();
    const double tolerance = in_.real();
    const double ljTolerance = in_.real();
    const Choice geometry = readChoice(in_, "ewald-geometry", {"3d", "3dc"});
    const double surfaceEpsilon = in_.real();
    const Choice ljRule = readChoice(in_, "lj-pme-comb-rule", {"Geometric", "Lorentz-Berthelot"});
    if (!pme_ && !ljPme_) return;

    InteractionSettings& interactions = settings_.interactions;
    for (int d = 0; d < 3; ++d) require(mesh[d] > 0, fmt::format("fourier-n{}", "xyz"[d]), mesh[d], "positive");
    interactions.pmeMesh = mesh;
    if (order >= lowestPmeOrder && order <= highestPmeOrder)
        interactions.pmeOrder = order;
    else
        lacking_.inForces(fmt::format("pme-order = {}", order));
    if (ljPme_) {
        require(ljTolerance > 0 && ljTolerance < 1, "ewald-rtol-lj", ljTolerance, "between 0 and 1");
        interactions.ljMesh = ljRule == "Geometric" ? LjMeshRule::geometric : LjMeshRule::lorentzBerthelot;
        interactions.ljEwaldTolerance = ljTolerance;
    }
    if (!pme_) return;
    require(tolerance > 0 && tolerance < 1, "ewald-rtol", tolerance, "between 0 and 1");
    interactions.ewaldTolerance = tolerance;
    interactions.correctsForSlab = geometry == "3dc";
    if (surfaceEpsilon != 0) lacking_.inForces(fmt::format("epsilon-surface = {:g}", surfaceEpsilon));
}

void RecordReader::readThermostat()
{
    const Choice kind = readChoice(
        in_, "tcoupl", {"no", "Berendsen", "Nose-Hoover", "yes", "Andersen", "Andersen-massive", "V-rescale"});
    if (kind == "V-rescale")
        settings_.thermostat.kind = ThermostatKind::vRescale;
    else if (kind == "Berendsen")
        settings_.thermostat.kind = ThermostatKind::berendsen;
    else if (kind == "Nose-Hoover")
        settings_.thermostat.kind = ThermostatKind::noseHoover;
    else if (kind != "no")
        lacking_.inDynamics(kind.line());
    in_.skip({.flags = 1}); // print-nose-hoover-chain-variables
    settings_.thermostat.interval = std::max(in_.integer(), 1);
}

void RecordReader::readBarostat()
{
    const Choice kind =
        readChoice(in_, "pcoupl", {"no", "Berendsen", "Parrinello-Rahman", "Isotropic", "MTTK", "C-rescale"});
    const Choice shape =
        readChoice(in_, "pcoupltype", {"isotropic", "semiisotropic", "anisotropic", "surface-tension"});
    const int interval = std::max(in_.integer(), 1);
    const double time = in_.real();
    const Tensor pressure = readSymmetric(in_), compressibility = readSymmetric(in_);
    if (kind == "no") return;

    BarostatSettings& barostat = settings_.barostat;
    if (kind == "C-rescale")
        barostat.kind = BarostatKind::cRescale;
    else if (kind == "Berendsen")
        barostat.kind = BarostatKind::berendsen;
    else if (kind == "Parrinello-Rahman")
        barostat.kind = BarostatKind::parrinelloRahman;
    else
        lacking_.inDynamics(kind.line());
    if (shape == "semiisotropic")
        barostat.shape = BarostatShape::semiIsotropic;
    else if (shape == "anisotropic" && kind != "C-rescale")
        barostat.shape = BarostatShape::anisotropic;
    else if (shape != "isotropic")
        lacking_.inDynamics(shape.line());
    require(time > 0, "tau-p", time, "positive");
    const auto [xx, yy, zz, xy, xz, yz] = compressibility;
    for (const double value : {xx, yy, zz, xy, xz, yz}) require(value >= 0, "compressibility", value, "at least 0");
    barostat.interval = interval;
    barostat.time = time;
    barostat.pressure = pressure;
    barostat.compressibility = compressibility;
}

void RecordReader::readRestraintScaling()
{
    const Choice scaling = readChoice(in_, "refcoord-scaling", {"no", "all", "com"});
    std::vector<Vec3> centres(
        in_.checkedCount(in_.has(version::severalRestraintCentres) ? in_.integer() : 1, {.reals = 6}));
    for (Vec3& centre : centres) centre = in_.vector().as<float>();
    in_.skip({.reals = 3}, std::ssize(centres)); // state B

    // grompp has stored fractional coordinates for "all", and for "com" the distances from a fractional centre.
    const std::vector<std::uint8_t>& groupOf = groups_.comRemoval.groupOfAtom;
    for (RestraintAnchor& anchor : topology_.anchors) {
        if (scaling == "all") std::swap(anchor.scaled, anchor.fixed);
        if (scaling != "com") continue;
        const bool byGroup = in_.has(version::severalRestraintCentres) && !groupOf.empty();
        const std::size_t group = byGroup ? groupOf[anchor.id] : 0;
        if (group < centres.size())
            anchor.scaled = centres[group];
        else
            lacking_.inForces("refcoord-scaling = com with restrained atoms outside comm-grps");
    }
}

/// So far their stiffness is the topology's factor alone.
void RecordReader::readDistanceRestraints()
{
    const Choice kind = readChoice(in_, "disre", {"no", "simple", "ensemble"});
    in_.skip({.integers = 1, .flags = 1}); // how pairs and times are weighted
    const double stiffness = in_.real(), memory = in_.real();
    in_.skip({.integers = 1}); // nstdisreout
    for (MoleculeType& type : topology_.moleculeTypes)
        for (Term& term : type.terms) {
            if (term.kind != TermKind::distanceRestraint) continue;
            term.parameters[3] *= float(stiffness);
            if (kind == "ensemble") lacking_.inForces(kind.line());
            if (memory != 0) lacking_.inForces(fmt::format("disre-tau = {:g}", memory));
        }
}

void RecordReader::readMinimisation()
{
    settings_.minimisation = {in_.real(), in_.real()};
    if (settings_.integrator == IntegratorKind::steepestDescent)
        require(settings_.minimisation.firstStride > 0, "emstep", settings_.minimisation.firstStride, "positive");
    in_.skip({.integers = 1, .reals = 1, .flags = 1}); // for SHAKE and shells
}

void RecordReader::readConstraints()
{
    const Choice algorithm = readChoice(in_, "constraint-algorithm", {"LINCS", "SHAKE"});
    const int order = in_.integer();
    in_.skip({.reals = 1}); // lincs-warnangle
    const int iterations = in_.integer();
    if (algorithm != "LINCS") {
        if (hasConstraints(topology_)) lacking_.inDynamics(algorithm.line());
        return;
    }
    require(order >= 0, "lincs-order", order, "at least 0");
    require(iterations >= 0, "lincs-iter", iterations, "at least 0");
    settings_.lincsOrder = order;
    settings_.lincsIterations = iterations;
}

void RecordReader::readGroupOptions()
{
    const int temperatureCount = in_.count({.reals = 3});
    in_.skip({.integers = 1}); // nh-chain-length
    const bool hasAcceleration = !in_.has(version::accelerationRemoved) || in_.has(version::accelerationRestored);
    const int accelerationCount = hasAcceleration ? in_.count({.reals = 3}) : 0;
    const int freezeCount = in_.count({.integers = 3});
    const int energyCount = in_.count({.integers = 1});

    readTemperatureGroups(temperatureCount);
    readFrozenAxes(freezeCount);
    for (int group = 0; group < accelerationCount; ++group)
        if (in_.vector() != Vec3d{}) lacking_.inDynamics("acc-grps");
    skipEnergyGroupPairs(energyCount);
    if (const auto& names = groups_.energy.names; names.size() > 1)
        settings_.energyGroups.assign(names.begin(), names.end());
    readAnnealing();
}

void RecordReader::readFrozenAxes(int count)
{
    if (count != std::ssize(groups_.freeze.names))
        in_.damaged("{} freeze groups have {} names", count, groups_.freeze.names.size());
    std::vector<Int3> axes(count);
    for (Int3& frozen : axes) frozen = {in_.integer() != 0, in_.integer() != 0, in_.integer() != 0};
    if (std::ranges::count(axes, Int3{}) < count) settings_.frozenAxes = axes;
}

void RecordReader::readAnnealing()
{
    std::vector<TemperatureGroup>& groups = settings_.thermostat.groups;
    std::vector<Choice> kinds;
    while (kinds.size() < groups.size()) kinds.push_back(readChoice(in_, "annealing", {"no", "single", "periodic"}));
    std::vector<int> counts(groups.size());
    for (int& count : counts) count = in_.count({.reals = 2});
    for (std::size_t g = 0; g < groups.size(); ++g) {
        std::vector<AnnealingPoint> points(in_.checkedCount(counts[g], {.reals = 2}));
        for (AnnealingPoint& point : points) point.time = in_.real();
        for (AnnealingPoint& point : points) point.temperature = in_.real();
        if (kinds[g] == "no") continue;
        if (points.empty() || !std::ranges::is_sorted(points, {}, &AnnealingPoint::time))
            in_.damaged("the times of annealing are not in order");
        for (const AnnealingPoint& point : points)
            require(point.temperature >= 0, "annealing-temp", point.temperature, "at least 0");
        groups[g].annealsPeriodically = kinds[g] == "periodic" && points.back().time > 0;
        groups[g].annealing = std::move(points);
    }
}

void RecordReader::readTemperatureGroups(int count)
{
    const std::vector<std::string_view>& names = groups_.temperature.names;
    if (count == 0 || count != std::ssize(names))
        in_.damaged("{} temperature groups have {} names", count, names.size());
    std::vector<TemperatureGroup>& groups = settings_.thermostat.groups;
    for (const std::string_view name : names) groups.push_back({.name = std::string(name)});
    for (const auto field :
         {&TemperatureGroup::degreesOfFreedom, &TemperatureGroup::temperature, &TemperatureGroup::time})
        for (TemperatureGroup& group : groups) group.*field = in_.real();
    for (const TemperatureGroup& group : groups) {
        if (group.degreesOfFreedom < 0) in_.damaged("a group has {} degrees of freedom", group.degreesOfFreedom);
        require(group.temperature >= 0, "ref-t", group.temperature, "at least 0");
    }
}

void RecordReader::skipEnergyGroupPairs(int groupCount)
{
    constexpr unsigned excluded = 1, tabulated = 2;
    for (int left = in_.checkedCount(std::int64_t(groupCount) * groupCount, {.integers = 1}); left > 0; --left) {
        const auto flags = unsigned(in_.integer());
        if ((flags & excluded) != 0) lacking_.inForces("energygrp-excl");
        if ((flags & tabulated) != 0) lacking_.inForces("energygrp-table");
    }
}

/// Before the ensemble had a temperature of its own, mdrun took that of the first group.
void RecordReader::setBarostatTemperature()
{
    if (!ensembleSetting_)
        settings_.barostat.temperature = settings_.thermostat.groups.front().temperature;
    else if (settings_.barostat.kind == BarostatKind::cRescale && *ensembleSetting_ != "constant" &&
             settings_.thermostat.groups.front().annealing.empty())
        lacking_.inDynamics(ensembleSetting_->line());
}

} // namespace

Settings readInputRecord(Cursor& in, Topology& topology, const AtomGroups& groups, Lacking& lacking)
{
    return RecordReader(in, topology, groups, lacking).read();
}

} // namespace halite::tpr
