#include "io/input/tpr/force_field.hpp"

namespace halite::tpr {
namespace {

/// Reads the parameters of a position restraint. Its reference positions are stored with the molecule blocks.
TermParameters readPositionRestraint(Cursor& in, Role role)
{
    const int geometry = role == Role::flatBottomedRestraint ? in.integer() : 0;
    in.skip({.reals = 3});
    if (role == Role::flatBottomedRestraint) return {float(geometry), float(in.real()), float(in.real())};
    const Vec3 stiffness = in.vector().as<float>();
    in.skip({.reals = 6}); // state B
    return {stiffness.x, stiffness.y, stiffness.z};
}

/// As a rule the reals of state A come first, then those of B, then a multiplicity or the number of a CMAP.
TermParameters readParameters(Cursor& in, const StoredFunction& stored)
{
    const auto& [function, fields, count] = stored;
    TermParameters values{};
    if (!function || function->role == Role::unsupported) {
        in.skip(fields);
        return values;
    }
    if (function->role == Role::positionRestraint || function->role == Role::flatBottomedRestraint)
        return readPositionRestraint(in, function->role);
    if (function->role == Role::weightedAtom) {
        in.skip({.integers = 1}); // how many atoms the site has
        return {float(in.real())};
    }
    if (function->is(TermKind::distanceRestraint)) {
        const int label = in.integer();
        in.skip({.integers = 1}); // whether it is averaged
        return {float(in.real()), float(in.real()), float(in.real()), float(in.real()), float(label)};
    }
    for (float& value : std::span(values).first(count)) value = float(in.real());
    in.skip({.reals = 1}, fields.reals - count);
    if (fields.integers == 0) return values;
    values[count] = float(in.integer());
    in.skip({.integers = 1}, fields.integers - 1);
    return values;
}

/// The first parameter sets in the file are the Lennard-Jones parameters of each pair of atom types.
std::vector<LjPair> pairTable(const Cursor& in, const ForceField& field, UnsupportedFeatures& unsupported)
{
    const std::int64_t size = std::int64_t(field.ljTypeCount) * field.ljTypeCount;
    if (field.ljTypeCount <= 0 || size > std::ssize(field.sets))
        in.damaged("{} atom types have {} sets of parameters", field.ljTypeCount, field.sets.size());
    std::vector<LjPair> table;
    for (const ParameterSet& set : std::span(field.sets).first(size)) {
        const Function* const function = field.functions[set.function].function;
        if (!function || function->directive != "nonbond_params") in.damaged("a pair of atom types has no parameters");
        if (function->role == Role::unsupported) unsupported.inForces(function->name());
        table.push_back({.c6 = set.values[0], .c12 = set.values[1]});
    }
    return table;
}

} // namespace

ForceField readForceField(Cursor& in, UnsupportedFeatures& unsupported)
{
    in.enter("the force field");
    ForceField field;
    field.functions = functionsOf(in);
    field.ljTypeCount = in.integer();
    field.sets.resize(in.count({.integers = 1}));
    for (ParameterSet& set : field.sets) set.function = in.index(field.functions.size(), "function");
    checkRepulsionPower(in.real64(), unsupported);
    field.coulomb14Scale = float(in.real());
    for (ParameterSet& set : field.sets) set.values = readParameters(in, field.functions[set.function]);
    field.lennardJones = pairTable(in, field, unsupported);
    return field;
}

} // namespace halite::tpr
