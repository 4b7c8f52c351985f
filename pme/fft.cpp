#include "pme/fft.hpp"

#include "core/error.hpp"

#include <fftw3.h>
#include <omp.h>

#if HALITE_CUDA
#include <cufft.h>
#endif

namespace halite {
namespace {

class FftwPlans final : public Fft::Plans {
public:
    FftwPlans(const Int3& n, std::span<float> mesh, std::span<Complex> spectrum, bool timesPlans)
    {
        fftwf_init_threads();
        fftwf_plan_with_nthreads(omp_get_max_threads());
        fftwf_set_timelimit(2); // s
        const unsigned effort = timesPlans ? FFTW_MEASURE : FFTW_ESTIMATE;
        auto* const complex = reinterpret_cast<fftwf_complex*>(spectrum.data());
        forward_.reset(fftwf_plan_dft_r2c_3d(n.x, n.y, n.z, mesh.data(), complex, effort));
        backward_.reset(fftwf_plan_dft_c2r_3d(n.x, n.y, n.z, complex, mesh.data(), effort));
    }

    void forward(std::span<float> /*mesh*/, std::span<Complex> /*spectrum*/) override { fftwf_execute(forward_.get()); }
    void backward(std::span<Complex> /*spectrum*/, std::span<float> /*mesh*/) override
    {
        fftwf_execute(backward_.get());
    }

private:
    using Plan = std::unique_ptr<fftwf_plan_s, decltype(&fftwf_destroy_plan)>;
    Plan forward_{nullptr, fftwf_destroy_plan}, backward_{nullptr, fftwf_destroy_plan};
};

#if HALITE_CUDA
void check(cufftResult status)
{
    if (status == CUFFT_ALLOC_FAILED) throw RunError("the GPU has no memory left for the PME mesh's FFT");
    if (status != CUFFT_SUCCESS) throw RunError("cuFFT failed with status {}", int(status));
}

class CufftPlan {
public:
    CufftPlan(const Int3& n, cufftType type, gpu::StreamHandle stream)
    {
        check(cufftPlan3d(&handle_, n.x, n.y, n.z, type));
        check(cufftSetStream(handle_, stream));
    }
    CufftPlan(const CufftPlan&) = delete;
    CufftPlan& operator=(const CufftPlan&) = delete;
    ~CufftPlan() { cufftDestroy(handle_); }

    cufftHandle get() const { return handle_; }

private:
    cufftHandle handle_ = 0;
};

class CufftPlans final : public Fft::Plans {
public:
    CufftPlans(const Int3& n, gpu::StreamHandle stream)
        : forward_(n, CUFFT_R2C, stream), backward_(n, CUFFT_C2R, stream)
    {
    }

    void forward(std::span<float> mesh, std::span<Complex> spectrum) override
    {
        check(cufftExecR2C(forward_.get(), mesh.data(), reinterpret_cast<cufftComplex*>(spectrum.data())));
    }
    void backward(std::span<Complex> spectrum, std::span<float> mesh) override
    {
        check(cufftExecC2R(backward_.get(), reinterpret_cast<cufftComplex*>(spectrum.data()), mesh.data()));
    }

private:
    CufftPlan forward_, backward_;
};
#endif

} // namespace

Int3 fastMesh(Int3 points)
{
    const auto isFast = [](int size) {
        for (const int prime : {2, 3, 5, 7})
            while (size > 1 && size % prime == 0) size /= prime;
        return size <= 1;
    };
    for (int d = 0; d < 3; d++)
        while (!isFast(points[d])) points[d]++;
    return points;
}

Fft::Fft(Stream& stream, const Int3& points, bool timesPlans)
    : stream_(&stream), mesh_(stream.device(), "PME mesh", std::size_t(points.x) * points.y * points.z),
      spectrum_(stream.device(), "PME spectrum", std::size_t(points.x) * points.y * (points.z / 2 + 1))
{
#if HALITE_CUDA
    if (stream.handle()) {
        plans_ = std::make_unique<CufftPlans>(points, stream.handle());
        return;
    }
#endif
    Launch launch(stream, "plan FFT");
    plans_ = std::make_unique<FftwPlans>(points, launch.write(mesh_), launch.write(spectrum_), timesPlans);
}

Fft::~Fft() = default;

void Fft::forward()
{
    Launch launch(*stream_, "forward FFT");
    plans_->forward(launch.write(mesh_), launch.write(spectrum_));
}

void Fft::backward()
{
    Launch launch(*stream_, "backward FFT");
    plans_->backward(launch.write(spectrum_), launch.write(mesh_));
}

} // namespace halite
