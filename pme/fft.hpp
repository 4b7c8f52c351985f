// The real FFT of a slab of the mesh: FFTW on the host, cuFFT on a GPU. Neither direction is normalised.
#pragma once

#include "core/device/launch.hpp"
#include "core/base/vec.hpp"

#include <memory>

namespace halite {

struct alignas(8) Complex {
    float re, im;

    HALITE_INLINE Complex operator+(const Complex& other) const { return {re + other.re, im + other.im}; }
};

/// The smallest mesh, no coarser than `points`, whose sizes have no prime factor above 7.
Int3 fastMesh(Int3 points);

/// Owns its meshes, since a plan is tied to their place. A spectrum has z from 0 to half the points.
class Fft {
public:
    /// It has that many planes along x, and that many waves along y. With all of them, it transforms x too.
    /// With `timesPlans` a CPU tries several ways, so that rounding may differ from run to run.
    Fft(Stream& stream, const Int3& points, int planes, int waves, bool timesPlans);
    Fft(const Fft&) = delete;
    Fft& operator=(const Fft&) = delete;
    ~Fft();

    Buffer<float>& mesh() { return mesh_; }
    /// What the transform of the planes gives.
    Buffer<Complex>& planeSpectra() { return planeSpectra_; }
    /// All of x for its waves along y.
    Buffer<Complex>& spectrum() { return isWhole_ ? planeSpectra_ : spectrum_; }

    void forward();
    /// It spoils the spectra.
    void backward();
    /// In place on spectrum(), if forward() and backward() leave x out.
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
