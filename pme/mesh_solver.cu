#include "pme/mesh_solver.hpp"

#include "pme/mesh.hpp"
#include "pme/tiny_mesh_kernel.hpp"

#include <complex>
#include <utility>

namespace halite {
namespace {

/// The wave number of a point of a spectrum. The half of z that is stored is the positive one.
HALITE_INLINE int signedIndex(const Int3& points, int d, int index)
{
    return 2 * index >= points[d] && d < 2 ? index - points[d] : index;
}

template<int order>
void appendSplineCorrection(int points, std::vector<float>& table)
{
    const Spline<double, order> spline = cardinalSpline<order>(0.0);
    for (int m = 0; m < points; m++) {
        std::complex<double> sum;
        for (int k = 0; k < order; k++)
            sum += spline.weight[k] * std::polar(1.0, 2 * std::numbers::pi * m * k / points);
        // A spline of odd order cannot represent the Nyquist frequency at all, so that one is left out.
        table.push_back(order % 2 == 1 && 2 * m == points ? 0 : float(1 / std::norm(sum)));
    }
}

std::vector<float> splineCorrection(const Int3& points, int splineOrder)
{
    std::vector<float> table;
    for (int d = 0; d < 3; d++)
        withOrder(splineOrder, [&]<int order>() { appendSplineCorrection<order>(points[d], table); });
    return table;
}

std::vector<AliasSums<float>> aliasTable(const Int3& points, const WindowSpectrum& window)
{
    std::vector<AliasSums<float>> table;
    for (int d = 0; d < 3; d++)
        for (int index = 0; index < points[d]; index++) {
            const auto [own, total, mean, variance] = aliasSums(window, signedIndex(points, d, index), points[d]);
            table.push_back({float(own), float(total), float(mean), float(variance)});
        }
    return table;
}

// A response takes a wave vector, and the places of its three wave numbers in a table by axis.

template<bool isDispersion>
struct SmoothPmeResponse {
    float beta;
    std::span<const float> splineCorrection;

    HALITE_INLINE MeshResponse<float> operator()(const Vec3& m, const Int3& places,
                                                 const std::array<Vec3, 3>& /*reciprocal*/) const
    {
        const float correction = splineCorrection[places.x] * splineCorrection[places.y] * splineCorrection[places.z];
        const Influence<float> influence =
            isDispersion ? dispersionInfluence(norm2(m), beta) : coulombInfluence(norm2(m), beta);
        return {correction * influence.value, correction * influence.virial(m)};
    }
};

struct CompactResponse {
    CompactInfluence<float> influence;
    std::span<const AliasSums<float>> aliasSums;

    HALITE_INLINE MeshResponse<float> operator()(const Vec3& m, const Int3& places,
                                                 const std::array<Vec3, 3>& reciprocal) const
    {
        return influence(
            m,
            {loadConstant(aliasSums[places.x]), loadConstant(aliasSums[places.y]), loadConstant(aliasSums[places.z])},
            reciprocal);
    }
};

/// Multiplies one k-space point by the influence function, which turns charge into potential.
template<class Response>
struct SolvePoint {
    Response response;
    Int3 points;
    Range kSlab; ///< along y
    const BoxGeometry* box;
    double strength;
    std::span<Complex> spectrum;
    std::span<float> cachedInfluence; ///< the factor of each point; empty unless it is cached

    /// A point's wave numbers.
    HALITE_INLINE Int3 placeOf(int index) const
    {
        const unsigned depth = points.z / 2 + 1, row = index / depth;
        return {int(row / kSlab.size()), kSlab.begin + int(row % kSlab.size()), int(index - row * depth)};
    }

    HALITE_INLINE MeshResponse<float> responseAt(const Int3& k) const
    {
        const std::array<Vec3, 3> reciprocal = box->reciprocal;
        const auto along = [&](int d) { return float(signedIndex(points, d, k[d])) * reciprocal[d]; };
        return response(along(0) + along(1) + along(2), {k.x, points.x + k.y, points.x + points.y + k.z}, reciprocal);
    }

    HALITE_INLINE float scale() const { return float(strength * box->inverseVolume); }

    HALITE_INLINE float factorOf(const Int3& k, const MeshResponse<float>& own) const
    {
        // The mean potential exerts no force, and would only take digits from the rest.
        return (k.x | k.y | k.z) == 0 ? 0 : scale() * own.value;
    }

    /// Returns the point's energy and virial.
    HALITE_INLINE MeshResponse<float> operator()(int index) const
    {
        const Int3 k = placeOf(index);
        const MeshResponse<float> own = responseAt(k);
        const float factor = factorOf(k, own);
        if (!cachedInfluence.empty()) cachedInfluence[index] = factor;
        // A stored point stands for its mirror image too, unless it lies in a plane that is its own mirror image.
        const float weight = k.z == 0 || 2 * k.z == points.z ? 0.5F : 1.0F;
        const Complex value = spectrum[index];
        const float intensity = weight * scale() * (value.re * value.re + value.im * value.im);
        spectrum[index] = factor * value;
        return {intensity * own.value, intensity * own.virial};
    }

    HALITE_INLINE void operator()(int index, TermSums<1>& sums) const
    {
        const MeshResponse<float> own = (*this)(index);
        sums.energies[0] += own.value;
        sums.virial += own.virial.template as<double>();
    }
};

/// The influence function alone, for the kernels that apply it between their transforms.
template<class Response>
struct InfluenceAt {
    SolvePoint<Response> solve;

    HALITE_INLINE float operator()(int index) const
    {
        const Int3 k = solve.placeOf(index);
        return solve.factorOf(k, solve.responseAt(k));
    }
};

struct ApplyCachedInfluence {
    std::span<const float> cachedInfluence;
    std::span<Complex> spectrum;

    HALITE_INLINE void operator()(int index) const { spectrum[index] = cachedInfluence[index] * spectrum[index]; }
};

} // namespace

MeshSolver::MeshSolver(const MeshInteraction& interaction, const MeshLayout& layout, SpectralMesh& mesh, Stream& stream)
    : interaction_(interaction), points_(layout.points),
      hasOneKernel_(layout.ranks() == 1 && interaction.split && mesh.fft().small() && SmallFft::isTiny(points_)),
      mesh_(&mesh), stream_(&stream), splineCorrection_(stream.device(), "spline correction"),
      aliasSums_(stream.device(), "alias sums"),
      cachedInfluence_(stream.device(), "PME influence function",
                       stream.device().isCpu() ? mesh.fft().spectrum().size() : 0)
{
    if (interaction.split)
        upload(stream, aliasSums_, aliasTable(points_, WindowSpectrum(interaction.split, layout.order)));
    else
        upload(stream, splineCorrection_, splineCorrection(points_, layout.order));
}

void MeshSolver::solve(const StepParameters& parameters, SumTarget<TermSums<1>> sums)
{
    Fft& fft = mesh_->fft();
    const SmallFft* const fusedWith = sums ? nullptr : fft.small();
    if (!fusedWith) fft.alongX(true);
    multiply(parameters, sums, fusedWith);
    if (!fusedWith) fft.alongX(false);
}

void MeshSolver::solveWholeMesh(const StepParameters& parameters)
{
    const SmallFft* const fft = mesh_->fft().small();
    HALITE_ASSERT(fft && interaction_.split);
    Launch launch(*stream_, "solve");
    const SolvePoint<CompactResponse> solvePoint{
        .response = {CompactInfluence<float>(*interaction_.split), launch.read(aliasSums_)},
        .points = points_,
        .kSlab = mesh_->kSlab(),
        .box = parameters.geometry(launch),
        .strength = interaction_.strength};
    simt::launchBlocks(
        launch, 1,
        TinyMeshKernel<InfluenceAt<CompactResponse>>{{fft->axis(launch, 0), fft->axis(launch, 1), fft->axis(launch, 2)},
                                                     launch.write(mesh_->fft().mesh()),
                                                     {solvePoint}});
}

void MeshSolver::multiply(const StepParameters& parameters, SumTarget<TermSums<1>> sums, const SmallFft* fusedWith)
{
    Launch launch(*stream_, sums ? "solve with energies" : "solve");
    const std::span<Complex> spectrum = launch.write(mesh_->fft().spectrum());
    const Range all{0, int(spectrum.size())};
    if (cachedInfluence_.size() > 0 && std::exchange(cachedBox_, parameters.box()) == parameters.box() && !sums) {
        forEach(launch, all, ApplyCachedInfluence{launch.read(cachedInfluence_), spectrum});
        return;
    }
    const auto solveWith = [&]<class Response>(const Response& response) {
        const SolvePoint<Response> solvePoint{.response = response,
                                              .points = points_,
                                              .kSlab = mesh_->kSlab(),
                                              .box = parameters.geometry(launch),
                                              .strength = interaction_.strength,
                                              .spectrum = spectrum,
                                              .cachedInfluence = launch.write(cachedInfluence_)};
        if (fusedWith) {
            const ColumnKernel<InfluenceAt<Response>> kernel{
                fusedWith->axis(launch, 0), spectrum, true, true, {solvePoint}};
            simt::launchBlocks(launch, kernel.blocks(), kernel);
        } else
            forEach(launch, all, solvePoint, sums);
    };
    const auto beta = float(interaction_.beta);
    if (interaction_.split)
        solveWith(CompactResponse{CompactInfluence<float>(*interaction_.split), launch.read(aliasSums_)});
    else if (interaction_.isDispersion)
        solveWith(SmoothPmeResponse<true>{beta, launch.read(splineCorrection_)});
    else
        solveWith(SmoothPmeResponse<false>{beta, launch.read(splineCorrection_)});
}

} // namespace halite
