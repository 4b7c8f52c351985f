// The real FFT of a slab of the mesh: FFTW on the host; on a GPU, cuFFT or kernels for small meshes.
// Neither direction is normalised.
#pragma once

#include "core/base/vec.hpp"
#include "core/device/launch.hpp"

#include <array>
#include <memory>
#include <optional>

namespace halite {

struct alignas(8) Complex {
    float re, im;

    HALITE_INLINE Complex operator+(const Complex& other) const { return {re + other.re, im + other.im}; }
    HALITE_INLINE Complex operator-(const Complex& other) const { return {re - other.re, im - other.im}; }
    HALITE_INLINE Complex operator*(const Complex& other) const
    {
        return {re * other.re - im * other.im, re * other.im + im * other.re};
    }
    HALITE_INLINE Complex conjugate() const { return {re, -im}; }
    HALITE_INLINE Complex timesI() const { return {-im, re}; }
};

HALITE_INLINE Complex operator*(float factor, const Complex& value)
{
    return {factor * value.re, factor * value.im};
}

/// The smallest mesh, no coarser than `points`, whose sizes have no prime factor above 7.
Int3 fastMesh(Int3 points);

/// Divides by a number that the host knows, with a multiplication. A GPU's own division takes some twenty instructions,
/// and the small transforms are bound by the number of those.
class SmallDivisor {
public:
    /// The results are exact for these.
    static constexpr unsigned largestDivisor = 128, largestDividend = 8191;

    SmallDivisor() = default;
    explicit SmallDivisor(int value) : value_(value), inverse_(divideUp(1 << shift, value)) {}

    HALITE_INLINE int value() const { return value_; }
    HALITE_INLINE int quotient(int dividend) const
    {
        return int(std::uint64_t(unsigned(dividend)) * inverse_ >> shift);
    }
    HALITE_INLINE int remainder(int dividend) const { return dividend - quotient(dividend) * value_; }

private:
    static constexpr int shift = 20;

    int value_ = 1;
    unsigned inverse_ = 1U << shift;
};

/// One pass of Stockham's algorithm. It joins transforms of length `done` into ones that are `radix` times as long.
struct FftPass {
    int radix, butterflies, rootStep;
    SmallDivisor done;
};

/// One axis of a SmallFft, as its kernels take it.
struct FftAxis {
    static constexpr int longest = 96, largestRadix = 8, mostPasses = 4;

    int length, passCount;
    std::array<FftPass, mostPasses> passes;
    const Complex* roots; ///< exp(2 pi i k / length)
};

/// A GPU's FFT of a mesh whose planes fit in shared memory. block_fft.hpp has its kernels.
class SmallFft {
public:
    /// The lengths for which the whole solve of a mesh can be one kernel, tiny_mesh_kernel.hpp.
    static constexpr std::array tinyLengths{10, 12, 14, 15, 16, 18, 20};
    static constexpr int longestOfTiny = tinyLengths.back();

    static bool serves(const Int3& points);
    static bool isTiny(const Int3& points);

    SmallFft(Stream& stream, const Int3& points);

    FftAxis axis(Launch& launch, int d) const;
    void transformPlanes(Launch& launch, std::span<float> mesh, std::span<Complex> spectra, bool isForward) const;
    void alongX(Launch& launch, std::span<Complex> spectrum, bool isForward) const;

private:
    Int3 points_;
    Buffer<Complex> roots_; ///< for x, then y, then z
};

/// An Fft owns its meshes, since a plan is bound to their addresses. In k-space, z runs from 0 to half the points.
class Fft {
public:
    /// This rank has `planes` planes of the mesh along x, and a k-space slab that is `slabWidth` wide along y. With
    /// `timesPlans` a CPU tries several algorithms, so that rounding may differ from run to run.
    Fft(Stream& stream, const Int3& points, int planes, int slabWidth, bool timesPlans);
    Fft(const Fft&) = delete;
    Fft& operator=(const Fft&) = delete;
    ~Fft();

    Buffer<float>& mesh() { return mesh_; }
    /// The output of forward(), and the input of backward().
    Buffer<Complex>& planeSpectra() { return planeSpectra_; }
    /// This rank's k-space slab: all of x and z, for its part of y.
    Buffer<Complex>& spectrum() { return isWhole_ ? planeSpectra_ : spectrum_; }

    /// Transforms the planes along y and z. A library that is given the whole mesh does x too.
    void forward();
    /// The inverse of forward(). It overwrites planeSpectra().
    void backward();
    /// Transforms spectrum() along x, in place, unless forward() and backward() do that.
    void alongX(bool isForward);
    /// Null if a library does the work.
    const SmallFft* small() const { return small_ ? &*small_ : nullptr; }

    class Plans {
    public:
        virtual ~Plans() = default;
        virtual void forward(std::span<float> mesh, std::span<Complex> spectra) = 0;
        virtual void backward(std::span<Complex> spectra, std::span<float> mesh) = 0;
        virtual void alongX(std::span<Complex> spectrum, bool isForward) = 0;
    };

private:
    Stream* stream_;
    bool isWhole_;
    Buffer<float> mesh_;
    Buffer<Complex> planeSpectra_, spectrum_;
    std::optional<SmallFft> small_;
    std::unique_ptr<Plans> plans_;
};

} // namespace halite
