#include "io/input/tpr/force_field.hpp"

#include <numbers>

namespace halite::tpr {
namespace {

constexpr double radiansPerDegree = std::numbers::pi / 180;

/// In every function that Halite builds, the reals of state A come first, then those of B, then a multiplicity.
TermParameters readParameters(Cursor& in, const Function& function)
{
    TermParameters values{};
    if (function.role == Role::lacking || function.role == Role::buckingham) {
        in.skip(function.parameters);
        return values;
    }
    const bool isTerm = function.role == Role::term;
    const bool hasStateB = isTerm || function.role == Role::constraint;
    const bool startsWithAngle = isTerm && function.atomCount > 2 && function.kind != TermKind::ryckaertBellemans &&
                                 function.kind != TermKind::fourierDihedral;
    const int count = function.parameters.reals / (hasStateB ? 2 : 1);
    for (int i = 0; i < count; ++i) values[i] = float(in.real() * (i == 0 && startsWithAngle ? radiansPerDegree : 1));
    if (hasStateB) in.skip({.reals = count});
    if (function.parameters.integers > 0) values[count] = float(in.integer());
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
