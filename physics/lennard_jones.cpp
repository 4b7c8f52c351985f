#include "physics/lennard_jones.hpp"

namespace halite {
namespace {

/// For the force 1 / r^(power + 1), so that it and its slope reach zero at the cut-off.
ForceSwitch::Tail tailOf(int power, double start, double cutoff)
{
    const double width = cutoff - start, scale = std::pow(cutoff, power + 2) * width * width;
    const double a = -((power + 4) * cutoff - (power + 1) * start) / scale;
    const double b = ((power + 3) * cutoff - (power + 1) * start) / (scale * width);
    return {float(a), float(b), float(std::pow(cutoff, -power) / power - cube(width) * (a / 3 + b * width / 4))};
}

} // namespace

AnyLjModifier ljModifier(const InteractionSettings& s)
{
    if (s.vdwModifier == VdwModifier::forceSwitch)
        return ForceSwitch{float(s.vdwSwitch), tailOf(6, s.vdwSwitch, s.vdwCutoff),
                           tailOf(12, s.vdwSwitch, s.vdwCutoff)};
    if (s.vdwModifier == VdwModifier::potentialSwitch)
        return PotentialSwitch{float(s.vdwSwitch), float(1 / (s.vdwCutoff - s.vdwSwitch))};
    return PotentialShift{s.vdwModifier == VdwModifier::potentialShift ? float(std::pow(s.vdwCutoff, -6)) : 0};
}

PairTerm<double> modifiedLj(const AnyLjModifier& modifier, const LjPair& pair, double r)
{
    return std::visit([&](const auto& term) { return term(r, 1 / (r * r), 6.0 * pair.c6, 12.0 * pair.c12); }, modifier);
}

} // namespace halite
