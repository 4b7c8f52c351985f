#include "app/energy_terms.hpp"

#include "core/units.hpp"
#include "md/energy_names.hpp"

#include <algorithm>

namespace halite {
namespace {

bool hasLincs(const Topology& topology)
{
    return std::ranges::any_of(topology.blocks, [&](const MoleculeBlock& block) {
        return block.count > 0 && !topology.moleculeTypes[block.type].constraints.empty();
    });
}

} // namespace

EnergyTerms::EnergyTerms(const Model& model) : model_(model), settings_(model.settings), kinds_(energyKindsOf(model)) {}

TermValues EnergyTerms::tabulate(const Observables& seen, const Box& box) const
{
    TermValues table;
    const auto add = [&](std::string name, double value, const char* unit = "kJ/mol") {
        table.terms.push_back({std::move(name), unit});
        table.values.push_back(value);
    };
    const auto addTensor = [&](const std::string& prefix, const Tensor& t, const char* unit) {
        const std::array components{t.xx, t.xy, t.xz, t.xy, t.yy, t.yz, t.xz, t.yz, t.zz};
        for (int k = 0; k < 9; k++) add(prefix + "XYZ"[k / 3] + "XYZ"[k % 3], components[k], unit);
    };
    const bool hasBarostat = settings_.barostat.kind != BarostatKind::none;
    // The work of a shear stress is no function of the box.
    const Tensor& stress = settings_.barostat.pressure;
    const bool isSheared = hasBarostat && (stress.xy != 0 || stress.xz != 0 || stress.yz != 0);
    const double total = seen.forces.potential() + seen.kineticEnergy;

    for (const EnergyKind kind : kinds_) {
        add(energyNames[int(kind)], seen.forces[kind]);
        if (kind == EnergyKind(TermKind::distanceRestraint)) add("D.R.Viol. (nm)", seen.forces.violations, "nm");
    }
    add("Potential", seen.forces.potential());
    table.logged = table.values.size();
    const auto addGroupEnergies = [&] {
        for (const auto& [name, value] : namedGroupEnergies(model_, seen.groupEnergies)) add(name, value);
    };
    if (settings_.integrator == IntegratorKind::steepestDescent) {
        addGroupEnergies();
        return table;
    }
    add("Kinetic En.", seen.kineticEnergy);
    add("Total Energy", total);
    if (settings_.integrator == IntegratorKind::leapFrog &&
        (hasBarostat || settings_.thermostat.kind != ThermostatKind::none) &&
        !(isSheared && settings_.barostat.kind == BarostatKind::parrinelloRahman))
        add("Conserved En.", seen.conservedEnergy);
    add("Temperature", seen.temperature, "K");
    if (settings_.interactions.dispersionCorrection != DispersionCorrection::none)
        add("Pres. DC", seen.dispersionPressure, "bar");
    add("Pressure", seen.pressure.trace() / 3, "bar");
    if (hasLincs(model_.topology)) add("Constr. rmsd", seen.constraintError, "");
    if (hasBarostat) {
        if (settings_.barostat.shears()) {
            add("Box-XX", box.a.x, "nm"), add("Box-YY", box.b.y, "nm"), add("Box-ZZ", box.c.z, "nm");
            add("Box-YX", box.b.x, "nm"), add("Box-ZX", box.c.x, "nm"), add("Box-ZY", box.c.y, "nm");
        } else {
            add("Box-X", box.a.x, "nm"), add("Box-Y", box.b.y, "nm"), add("Box-Z", box.c.z, "nm");
        }
        add("Volume", box.volume(), "nm^3");
        add("Density", seen.mass / box.volume() * kilogramsPerCubicMetre, "kg/m^3");
    }
    table.logged = table.values.size();

    if (hasBarostat && !isSheared) {
        const double work = stress.trace() / 3 * box.volume() / barPerPressureUnit;
        add("pV", work), add("Enthalpy", total + work);
    }
    addTensor("Vir-", seen.forces.virial, "kJ/mol");
    addTensor("Pres-", seen.pressure, "bar");
    add("#Surf*SurfTen", (seen.pressure.zz - (seen.pressure.xx + seen.pressure.yy) / 2) * box.c.z, "bar nm");
    if (settings_.barostat.kind == BarostatKind::parrinelloRahman) {
        const auto& [a, b, c] = seen.boxVelocity;
        add("Box-Vel-XX", a.x, "nm/ps"), add("Box-Vel-YY", b.y, "nm/ps"), add("Box-Vel-ZZ", c.z, "nm/ps");
        if (settings_.barostat.shears())
            add("Box-Vel-YX", b.x, "nm/ps"), add("Box-Vel-ZX", c.x, "nm/ps"), add("Box-Vel-ZY", c.y, "nm/ps");
    }
    addGroupEnergies();
    const auto addByGroup = [&](const std::string& prefix, const std::vector<double>& values, const char* unit) {
        for (std::size_t g = 0; g < settings_.thermostat.groups.size(); g++)
            add(prefix + settings_.thermostat.groups[g].name, g < values.size() ? values[g] : 0, unit);
    };
    addByGroup("T-", seen.groupTemperatures, "K");
    if (settings_.thermostat.kind != ThermostatKind::none && settings_.thermostat.kind != ThermostatKind::noseHoover)
        addByGroup("Lamb-", seen.velocityScales, "");
    return table;
}

} // namespace halite
