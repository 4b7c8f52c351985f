// The real FFT of a slab of the mesh: FFTW on the host, cuFFT on a GPU. Neither direction is normalised.
#pragma once

#include "core/base/vec.hpp"
#include "core/device/launch.hpp"

#include <memory>

namespace halite {

struct alignas(8) Complex {
    float re, im;

    HALITE_INLINE Complex operator+(const Complex& other) const { return {re + other.re, im + other.im}; }
};

/// The smallest mesh, no coarser than `points`, whose sizes have no prime factor above 7.
Int3 fastMesh(Int3 points);

/// An Fft owns its meshes, since a plan is bound to their addresses. In k-space, z runs from 0 to half the points.
class Fft {
public:
    /// This rank has `planes` planes of the mesh along x, and a k-space slab that is `slabWidth` wide along y. If it
    /// has all the planes, forward() and backward() transform x too. With `timesPlans` a CPU tries several algorithms,
    /// so that rounding may differ from run to run.
    Fft(Stream& stream, const Int3& points, int planes, int slabWidth, bool timesPlans);
    Fft(const Fft&) = delete;
    Fft& operator=(const Fft&) = delete;
    ~Fft();

    Buffer<float>& mesh() { return mesh_; }
    /// The output of forward(), and the input of backward().
    Buffer<Complex>& planeSpectra() { return planeSpectra_; }
    /// This rank's k-space slab: all of x and z, for its part of y.
    Buffer<Complex>& spectrum() { return isWhole_ ? planeSpectra_ : spectrum_; }

    void forward();
    /// The inverse of forward(). It overwrites planeSpectra().
    void backward();
    /// Transforms spectrum() along x, in place, for a rank that does not have all the planes.
    void alongX(bool isForward);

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
    std::unique_ptr<Plans> plans_;
};

} // namespace halite
