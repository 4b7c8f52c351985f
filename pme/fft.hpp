// The three-dimensional real FFT: FFTW on the host, cuFFT on a GPU. Neither direction is normalised.
#pragma once

#include "core/launch.hpp"
#include "core/vec.hpp"

#include <memory>

namespace halite {

struct alignas(8) Complex {
    float re, im;
};

/// The smallest mesh, no coarser than `points`, whose sizes have no prime factor above 7.
Int3 fastMesh(Int3 points);

/// Owns both meshes, since a plan is tied to their place. The spectrum has z from 0 to half the points.
class Fft {
public:
    /// With `timesPlans` a CPU tries several ways, so that rounding may differ from run to run.
    Fft(Stream& stream, const Int3& points, bool timesPlans);
    Fft(const Fft&) = delete;
    Fft& operator=(const Fft&) = delete;
    ~Fft();

    Buffer<float>& mesh() { return mesh_; }
    Buffer<Complex>& spectrum() { return spectrum_; }

    void forward();
    /// It spoils the spectrum.
    void backward();

    class Plans {
    public:
        virtual ~Plans() = default;
        virtual void forward(std::span<float> mesh, std::span<Complex> spectrum) = 0;
        virtual void backward(std::span<Complex> spectrum, std::span<float> mesh) = 0;
    };

private:
    Stream* stream_;
    Buffer<float> mesh_;
    Buffer<Complex> spectrum_;
    std::unique_ptr<Plans> plans_;
};

} // namespace halite
