#include "physics/compact_split.hpp"

#include "physics/fitting.hpp"

namespace halite {

using std::numbers::pi;

PairTerm<double> meshShare(const CompactSplit& split, double r)
{
    if (r >= split.cutoff) return {1 / cube(r), 1 / r};
    const ValueAndSlope<double> share = KaiserBump<double>(split.shape).integral(r / split.cutoff);
    return {(share.value / r - share.slope / split.cutoff) / (r * r), share.value / r};
}

template<int points>
KaiserWindow<points>::KaiserWindow(double shape)
{
    const KaiserBump<double> bump(shape);
    for (int k = 0; k < order / 2; k++) {
        const auto shareUpToEdge = [&](double t) { return bump.integral(2 * (k + 1 - t) / (order - 1) - 1).value / 2; };
        const std::array<float, 2 * terms> powers = fitPolynomial<2 * terms>(0.5, shareUpToEdge).coefficients;
        for (std::size_t n = 0; n < terms; n++) {
            edges[k].even[n] = powers[2 * n];
            edges[k].odd[n] = powers[2 * n + 1];
            edges[k].slopeEven[n] = float(2 * n + 1) * powers[2 * n + 1];
            if (n > 0) edges[k].slopeOdd[n - 1] = float(2 * n) * powers[2 * n];
        }
    }
}

template struct KaiserWindow<4>;
template struct KaiserWindow<5>;
template struct KaiserWindow<6>;

WindowSpectrum::WindowSpectrum(const Split& split, int order) : order_(order)
{
    if (split) bump_.emplace(split->windowShape);
}

double WindowSpectrum::operator()(double frequency) const
{
    const double angle = pi * frequency;
    const double ofOneSpacing = angle == 0 ? 1 : std::sin(angle) / angle;
    if (!bump_) return std::pow(ofOneSpacing, order_);
    return ofOneSpacing * bump_->spectrum(std::pow((order_ - 1) * angle, 2)).value;
}

AliasSums<double> aliasSums(const WindowSpectrum& window, double index, int points)
{
    double own = 0, total = 0, first = 0, second = 0;
    for (int alias = -aliasReach; alias <= aliasReach; alias++) {
        const double weight = std::pow(window(index / points + alias), 2), offset = double(alias) * points;
        if (alias == 0) own = weight;
        total += weight;
        first += weight * offset;
        second += weight * offset * offset;
    }
    const double meanOffset = first / total;
    return {own, total, index + meanOffset, second / total - meanOffset * meanOffset};
}

} // namespace halite
