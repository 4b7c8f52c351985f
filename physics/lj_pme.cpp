#include "physics/lj_pme.hpp"

#include "core/base/error.hpp"
#include "physics/fitting.hpp"

namespace halite {
namespace {

/// The series of e^y from its term of power `first` on, over y^first and times e^-y. No digits cancel in it.
double dampedTail(int first, double y)
{
    double sum = 0, term = 1 / std::tgamma(first + 1);
    for (int power = first + 1; sum + term != sum; power++) {
        sum += term;
        term *= y / power;
    }
    return sum * std::exp(-y);
}

struct SizeAndDepth {
    double sigma, rootOfFourEpsilon;
};

SizeAndDepth sizeAndDepthOf(const LjPair& self)
{
    if (self.c6 <= 0 || self.c12 <= 0) return {0, 0};
    return {std::pow(double(self.c12) / self.c6, 1.0 / 6), self.c6 / std::sqrt(double(self.c12))};
}

/// ((a + b) / 2)^6 is a sum of products a^n b^(6 - n), and two mirrored ones are a difference of two squares.
std::vector<DispersionTerm> lorentzBerthelotTerms(const Topology& topology)
{
    constexpr double unit = 0.3; // nm; a usual sigma, so that the powers are of one size and their differences small
    constexpr std::array binomials{1, 6, 15, 20};
    std::vector<DispersionTerm> terms;
    for (int n = 0; n <= 3; n++)
        for (const int sign : {1, -1}) {
            if (n == 3 && sign < 0) continue;
            DispersionTerm& term =
                terms.emplace_back(DispersionTerm{sign * binomials[n] * std::pow(unit / 2, 6) / (n == 3 ? 4 : 2)});
            for (int type = 0; type < topology.ljTypeCount; type++) {
                const auto [sigma, depth] = sizeAndDepthOf(topology.lj(type, type));
                term.strength.push_back(depth * (std::pow(sigma / unit, n) + sign * std::pow(sigma / unit, 6 - n)));
            }
        }
    return terms;
}

} // namespace

double ljEwaldBeta(const InteractionSettings& settings)
{
    const auto leftToPairs = [](double x) { return std::exp(-x * x) * (1 + x * x * (1 + x * x / 2)); };
    return whereItFallsTo(settings.ljEwaldTolerance, leftToPairs) / settings.vdwCutoff;
}

double meshC6(const Model& model, int typeA, int typeB)
{
    const LjPair &a = model.topology.lj(typeA, typeA), &b = model.topology.lj(typeB, typeB);
    switch (model.settings.interactions.ljMesh) {
    case LjMeshRule::geometric: return std::sqrt(std::max(a.c6, 0.0F) * double(std::max(b.c6, 0.0F)));
    case LjMeshRule::lorentzBerthelot: {
        const SizeAndDepth i = sizeAndDepthOf(a), j = sizeAndDepthOf(b);
        return i.rootOfFourEpsilon * j.rootOfFourEpsilon * std::pow((i.sigma + j.sigma) / 2, 6);
    }
    default: return 0;
    }
}

PairTerm<double> ljMeshShare(double beta, double r2)
{
    const double y = beta * beta * r2;
    return {6 * std::pow(beta, 8) * dampedTail(4, y), std::pow(beta, 6) * dampedTail(3, y)};
}

LjBesideMesh::Share fittedLjMeshShare(const Model& model)
{
    const InteractionSettings& s = model.settings.interactions;
    constexpr double tightest = 1e-7; // here the fit errs by 1e-6 of the term's peak
    if (s.ljEwaldTolerance < 0.99 * tightest)
        throw InputError(model.origin, "ewald-rtol-lj = {:g} is beyond single precision; use {:g} or more",
                         s.ljEwaldTolerance, tightest);
    constexpr int size = LjBesideMesh::degree + 1;
    const double beta = ljEwaldBeta(s), cutoff2 = s.vdwCutoff * s.vdwCutoff, centre = float(cutoff2 / 2);
    return {float(centre), s.vdwModifier == VdwModifier::potentialShift ? float(ljMeshShare(beta, cutoff2).energy) : 0,
            fitPolynomial<size>(centre, [&](double r2) { return ljMeshShare(beta, r2).forceOverR; }).coefficients,
            fitPolynomial<size>(centre, [&](double r2) { return ljMeshShare(beta, r2).energy; }).coefficients};
}

double ljSelfEnergy(const Model& model)
{
    return ljMeshShare(ljEwaldBeta(model.settings.interactions), 0).energy / 2 *
           model.topology.sumOverAtoms([&](const Atom& atom) { return meshC6(model, atom.ljType, atom.ljType); });
}

std::vector<DispersionTerm> dispersionTerms(const Model& model)
{
    const LjMeshRule rule = model.settings.interactions.ljMesh;
    if (rule == LjMeshRule::noMesh) return {};
    if (rule == LjMeshRule::lorentzBerthelot) return lorentzBerthelotTerms(model.topology);
    DispersionTerm term;
    for (int type = 0; type < model.topology.ljTypeCount; type++)
        term.strength.push_back(std::sqrt(meshC6(model, type, type)));
    return {term};
}

} // namespace halite
