// The Kaiser-Bessel bump, I0(c sqrt(1 - x^2)) - 1 on [-1, 1]. Of all functions that vanish outside that interval, it is
// close to the one whose spectrum is most concentrated, which is the prolate spheroidal function.
#pragma once

#include "core/base/portable.hpp"

namespace halite {

/// A function's value at one point, and its derivative there.
template<class Real>
struct ValueAndSlope {
    Real value, slope;
};

/// sinh(sqrt(y)) / sqrt(y), which for negative y is sin(sqrt(-y)) / sqrt(-y).
template<class Real>
HALITE_INLINE ValueAndSlope<Real> sinhcOfRoot(Real y)
{
    if (std::abs(y) < Real(0.01)) return {1 + y * (1 + y / 20) / 6, (1 + y / 10) / 6};
    const Real root = std::sqrt(std::abs(y));
    if (y < 0) {
        const Real value = std::sin(root) / root;
        return {value, (std::cos(root) - value) / (2 * y)};
    }
    const Real growing = std::exp(root) / 2, decaying = Real(0.25) / growing;
    const Real value = (growing - decaying) / root;
    return {value, (growing + decaying - value) / (2 * y)};
}

/// The bump, scaled so that its integral from 0 to 1 is 1.
template<class Real>
class KaiserBump {
public:
    /// `shape` is c. A larger one gives a narrower bump, whose spectrum is wider and has lower side lobes.
    explicit KaiserBump(double shape) : shape2_(Real(shape * shape)), scale_(Real(1 / (std::sinh(shape) / shape - 1)))
    {
    }

    /// The cosine transform at the angular frequency w, and its derivative by w^2. It is 1 at w = 0.
    HALITE_INLINE ValueAndSlope<Real> spectrum(Real w2) const
    {
        const ValueAndSlope<Real> bessel = sinhcOfRoot(shape2_ - w2), pedestal = sinhcOfRoot(-w2);
        return {scale_ * (bessel.value - pedestal.value), scale_ * (pedestal.slope - bessel.slope)};
    }

    /// The height of the spectrum's side lobes, roughly.
    Real sideLobe() const { return scale_; }

    /// The integral from 0 to x, whose slope is the bump itself, for x in [-1, 1].
    ValueAndSlope<Real> integral(Real x) const
    {
        // I0's series is one in powers of 1 - x^2. Each power's integral follows from that of the one before.
        constexpr int terms = 40;
        ValueAndSlope<Real> sum{};
        Real coefficient = scale_, power = 1, integralOfPower = x;
        for (int n = 1; n <= terms; n++) {
            coefficient *= shape2_ / Real(4 * n * n);
            power *= 1 - x * x;
            integralOfPower = (x * power + Real(2 * n) * integralOfPower) / Real(2 * n + 1);
            sum.value += coefficient * integralOfPower;
            sum.slope += coefficient * power;
        }
        return sum;
    }

private:
    Real shape2_, scale_;
};

} // namespace halite
