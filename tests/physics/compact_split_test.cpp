#include "physics/compact_split.hpp"

#include "physics/electrostatics.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace halite {
namespace {

using std::numbers::pi;

/// By the midpoint rule.
double integral(double from, double to, const auto& f)
{
    constexpr int steps = 4000;
    const double width = (to - from) / steps;
    double sum = 0;
    for (int step = 0; step < steps; step++) sum += width * f(from + (step + 0.5) * width);
    return sum;
}

TEST(KaiserBump, HasTheIntegralAndTheSpectrumOfTheLibrarysBesselFunction)
{
    for (const double shape : {4.0, 11.0, CompactSplit::largestShape}) {
        const auto bessel = [&](double x) { return std::cyl_bessel_i(0, shape * std::sqrt(1 - x * x)) - 1; };
        const double area = integral(0, 1, bessel);
        const KaiserBump<double> bump(shape);
        EXPECT_NEAR(bump.integral(1).value, 1, 1e-12);
        EXPECT_NEAR(bump.integral(0.4).value, integral(0, 0.4, bessel) / area, 1e-7);
        EXPECT_NEAR(bump.integral(0.4).slope, bessel(0.4) / area, 1e-7);
        // The two around `shape` are where the closed form gives way to a series.
        for (const double w : {0.0, 0.05, 2.0, shape - 0.0002, shape + 0.01, 30.0}) {
            const auto [value, slope] = bump.spectrum(w * w);
            EXPECT_NEAR(value, integral(0, 1, [&](double x) { return bessel(x) * std::cos(w * x); }) / area, 1e-7);
            EXPECT_NEAR(slope, (bump.spectrum(w * w + 0.02).value - bump.spectrum(w * w - 0.02).value) / 0.04, 1e-6);
        }
    }
}

TEST(CompactSplit, EndsWithNeitherEnergyNorForceAndItsPolynomialErrsByLessThanASideLobe)
{
    for (const double shape : {6.0, 11.0, 12.4, 13.0, CompactSplit::largestShape}) {
        const CompactSplit split{0.6, shape};
        const auto exact = [&](double r) { return shortRangeCoulomb({}, split, 0, r); };
        EXPECT_NEAR(exact(0.6 - 1e-9).energy, 0, 1e-12);
        EXPECT_NEAR(exact(0.6 - 1e-9).forceOverR, 0, 1e-7);
        const double floatRounding = 2e-5, allowed = KaiserBump<double>(shape).sideLobe() / cube(0.6) + floatRounding;
        for (int step = 5; step < 60; step++) {
            const double r = 0.01 * step;
            const double force = (exact(r - 1e-6).energy - exact(r + 1e-6).energy) / 2e-6;
            EXPECT_NEAR(exact(r).forceOverR * r, force, 1e-6);
            const PairTerm<double> got =
                std::visit([&](const auto& term) { return term(Distance<double>{r * r, 1 / r, 1 / (r * r)}, true); },
                           coulombEvaluator({}, split));
            EXPECT_NEAR(got.forceOverR, exact(r).forceOverR, allowed) << shape;
            EXPECT_NEAR(got.energy, exact(r).energy, allowed / 10) << shape;
        }
    }
}

template<int order>
void expectSoundWindow(double shape)
{
    const KaiserWindow<order> window(shape);
    for (const float t : {0.01F, 0.3F, 0.5F, 0.99F}) {
        const auto [weight, slope] = window(t);
        EXPECT_NEAR(std::accumulate(weight.begin(), weight.end(), 0.0), 1, 2e-7);
        for (int k = 0; k < order; k++)
            EXPECT_NEAR(slope[k], (window(t + 0.004F).weight[k] - window(t - 0.004F).weight[k]) / 0.008, 5e-5);
    }
    for (int k = 1; k < order; k++) {
        EXPECT_NEAR(window(1).weight[k], window(0).weight[k - 1], 1e-5);
        EXPECT_NEAR(window(1).slope[k], window(0).slope[k - 1], 2e-4);
    }
    const WindowSpectrum spectrum(CompactSplit{.windowShape = shape}, order);
    for (const double frequency : {0.0, 0.3, 0.7, 1.2}) {
        const auto wave = [&](double t) {
            double sum = 0;
            for (int k = 0; k < order; k++)
                sum += window(float(t)).weight[k] * std::cos(2 * pi * frequency * (k + 1 - t - order / 2.0));
            return sum;
        };
        EXPECT_NEAR(spectrum(frequency), integral(0, 1, wave), 1e-6);
    }
}

TEST(KaiserWindow, AddsUpToOneIsSmoothAndHasTheSpectrumThatTheInfluenceFunctionAssumes)
{
    expectSoundWindow<4>(7.2);
    expectSoundWindow<5>(8.6);
    expectSoundWindow<6>(11.5);
}

TEST(CompactInfluence, HasTheVirialThatStrainingTheBoxShows)
{
    const CompactSplit split{0.7, 10.6, 8.5};
    const WindowSpectrum window(split, 5);
    const Box box{{3, 0, 0}, {1, 2.8, 0}, {-0.9, 1.1, 2.5}}, strain{{1, 0, 0}, {0.9, -0.7, 0}, {-0.6, 0.8, 0.4}};
    for (const Vec3d index : {Vec3d{0, 0, 0}, Vec3d{1, 0, 0}, Vec3d{3, -2, 4}, Vec3d{-7, 6, 1}}) {
        const auto responseIn = [&](const Box& own) {
            const std::array<Vec3d, 3> b = reciprocalVectors(own);
            return CompactInfluence<double>(split)(
                index.x * b[0] + index.y * b[1] + index.z * b[2],
                {aliasSums(window, index.x, 16), aliasSums(window, index.y, 15), aliasSums(window, index.z, 14)}, b);
        };
        const auto energyAt = [&](double amount) {
            const Box strained = box * (identity + amount * strain);
            return responseIn(strained).value / strained.volume();
        };
        const Tensor v = (2 / box.volume()) * responseIn(box).virial;
        const double slope = (energyAt(1e-6) - energyAt(-1e-6)) / 2e-6;
        EXPECT_NEAR(v.xx * strain.a.x + v.yy * strain.b.y + v.zz * strain.c.z + v.xy * strain.b.x + v.xz * strain.c.x +
                        v.yz * strain.c.y,
                    slope, 1e-6 * std::abs(slope));
    }
}

} // namespace
} // namespace halite
