// The numerical work of setting up an Ewald sum.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

namespace halite {

/// The x at which f(x) = `value`, for a function that falls from 1 at x = 0 and underflows in double by x = 30.
template<class Function>
double whereItFallsTo(double value, const Function& f)
{
    double low = 0, high = 30;
    for (int halving = 0; halving < 60; halving++) {
        const double middle = (low + high) / 2;
        (f(middle) > value ? low : high) = middle;
    }
    return high;
}

template<std::size_t size>
struct Fit {
    std::array<float, size> coefficients;
    double errorBound;
};

/// The Chebyshev series of f over [0, 2 centre], cut to `size` terms and written in powers of x - centre.
template<std::size_t size, class Function>
Fit<size> fitPolynomial(double centre, const Function& f)
{
    constexpr int nodes = 96, termsInBound = 6;
    const auto seriesTerm = [&](int k) {
        double sum = 0;
        for (int node = 0; node < nodes; node++) {
            const double angle = std::numbers::pi * (node + 0.5) / nodes;
            sum += f(centre * (1 + std::cos(angle))) * std::cos(k * angle);
        }
        return sum * (k == 0 ? 1 : 2) / nodes;
    };
    std::array<double, size + 1> powers{}, previous{0, 1}, current{1}; // T(-1) = T(1) starts the recurrence
    for (std::size_t k = 0; k < size; k++) {
        const double term = seriesTerm(int(k));
        std::array<double, size + 1> next{};
        for (std::size_t m = 0; m <= size; m++) {
            powers[m] += term * current[m];
            next[m] = (m > 0 ? 2 * current[m - 1] : 0) - previous[m];
        }
        previous = current;
        current = next;
    }
    Fit<size> fit{};
    for (std::size_t m = 0; m < size; m++) fit.coefficients[m] = float(powers[m] / std::pow(centre, m));
    for (int k = 0; k < termsInBound; k++) fit.errorBound += std::abs(seriesTerm(int(size) + k));
    return fit;
}

} // namespace halite
