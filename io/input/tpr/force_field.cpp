#include "io/input/tpr/force_field.hpp"

#include <numbers>

namespace halite::tpr {
namespace {

constexpr double radiansPerDegree = std::numbers::pi / 180;

/// Gives the stiffness along each axis, and then the radius. The reference positions come with the molecules.
TermParameters readRestraint(Cursor& in, Role role)
{
    if (role == Role::positionRestraint) {
        in.skip({.reals = 3});
        const Vec3 stiffness = in.vector().as<float>();
        in.skip({.reals = 6}); // state B
        return {stiffness.x, stiffness.y, stiffness.z};
    }
    // By geometry, the axes that the distance is taken in: a sphere, a cylinder, three layers, three cylinders.
    constexpr std::array<Vec3, 9> axes{
        {{0, 0, 0}, {1, 1, 1}, {1, 1, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}}};
    const Vec3 used = axes[in.index(axes.size(), "restraint geometry")];
    in.skip({.reals = 3});
    const auto radius = float(in.real()), k = float(in.real());
    return {k * used.x, k * used.y, k * used.z, radius};
}

/// The reals of state A come first, then those of B, then a multiplicity or the number of a map.
TermParameters readParameters(Cursor& in, const Function& function)
{
    TermParameters values{};
    if (function.role == Role::lacking || function.role == Role::buckingham) {
        in.skip(function.parameters);
        return values;
    }
    if (function.role == Role::positionRestraint || function.role == Role::flatBottomedRestraint)
        return readRestraint(in, function.role);
    if (function.role == Role::weightedAtom) {
        in.skip({.integers = 1}); // how many atoms the site has
        return {float(in.real())};
    }
    if (function.kind == TermKind::distanceRestraint) { // with its label last
        const int label = in.integer();
        in.skip({.integers = 1}); // whether it is averaged
        return {float(in.real()), float(in.real()), float(in.real()), float(in.real()), float(label)};
    }
    const int count = function.realsOfStateA;
    for (int i = 0; i < count; ++i) values[i] = float(in.real() * (i < function.angles ? radiansPerDegree : 1));
    in.skip({.reals = 1}, function.parameters.reals - count);
    if (function.parameters.integers == 0) return values;
    values[count] = float(in.integer());
    in.skip({.integers = 1}, function.parameters.integers - 1);
    return values;
}

/// The first sets are those of each pair of atom types.
std::vector<LjPair> pairTable(const Cursor& in, const ForceField& field, Lacking& lacking)
{
    const std::int64_t size = std::int64_t(field.ljTypeCount) * field.ljTypeCount;
    if (field.ljTypeCount <= 0 || size > std::ssize(field.sets))
        in.damaged("{} atom types have {} sets of parameters", field.ljTypeCount, field.sets.size());
    std::vector<LjPair> table;
    for (const ParameterSet& set : std::span(field.sets).first(size)) {
        const Role role = field.functions[set.function].role;
        if (role == Role::buckingham)
            lacking.inForces("[ defaults ] nbfunc 2 (Buckingham)");
        else if (role != Role::lennardJones)
            in.damaged("a pair of atom types has no parameters");
        table.push_back({.c6 = set.values[0], .c12 = set.values[1]});
    }
    return table;
}

} // namespace

ForceField readForceField(Cursor& in, Lacking& lacking)
{
    in.enter("the force field");
    ForceField field;
    field.functions = functionsOf(in);
    field.ljTypeCount = in.integer();
    field.sets.resize(in.count({.integers = 1}));
    for (ParameterSet& set : field.sets) {
        set.function = in.index(field.functions.size(), "function");
        if (field.functions[set.function].role == Role::energyOnly) in.damaged("an energy term has parameters");
    }
    if (const double power = in.real64(); power != 12)
        lacking.inForces(fmt::format("[ defaults ] repulsion power {:g}", power));
    field.coulomb14Scale = float(in.real());
    for (ParameterSet& set : field.sets) set.values = readParameters(in, field.functions[set.function]);
    field.lennardJones = pairTable(in, field, lacking);
    return field;
}

} // namespace halite::tpr
