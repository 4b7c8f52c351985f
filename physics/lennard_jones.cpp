#include "physics/lennard_jones.hpp"

namespace halite {
namespace {

/// The force switch for the force 1 / r^(power + 1), such that the force and its slope reach zero at the cut-off.
ForceSwitch::Tail tailOf(int power, double start, double cutoff)
{
    const double width = cutoff - start, scale = std::pow(cutoff, power + 2) * width * width;
    const double a = -((power + 4) * cutoff - (power + 1) * start) / scale;
    const double b = ((power + 3) * cutoff - (power + 1) * start) / (scale * width);
    return {float(a), float(b), float(std::pow(cutoff, -power) / power - cube(width) * (a / 3 + b * width / 4))};
}

} // namespace

LjModifier ljModifier(const InteractionSettings& s)
{
    const auto start = float(s.vdwSwitch);
    if (s.vdwModifier == VdwModifier::forceSwitch)
        return {{start, tailOf(6, s.vdwSwitch, s.vdwCutoff), tailOf(12, s.vdwSwitch, s.vdwCutoff)}};
    if (s.vdwModifier == VdwModifier::potentialSwitch) return {{}, start, float(1 / (s.vdwCutoff - s.vdwSwitch))};
    const double invR6 = cube(double(potentialShift(s).invR2));
    return {{0, {0, 0, float(invR6 / 6)}, {0, 0, float(invR6 * invR6 / 12)}}};
}

PotentialShift potentialShift(const InteractionSettings& s)
{
    return {s.vdwModifier == VdwModifier::potentialShift ? float(1 / (s.vdwCutoff * s.vdwCutoff)) : 0};
}

PairTerm<double> modifiedLj(const LjModifier& modifier, const LjPair& pair, double r)
{
    return modifier(Distance<double>{r * r, 1 / r, 1 / (r * r)}, 6.0 * pair.c6, 12.0 * pair.c12);
}

} // namespace halite
