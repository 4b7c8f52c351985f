#include "pme/interpolation.hpp"

#include <omp.h>

#include <algorithm>

namespace halite {
namespace {

// GCC compiles the loops over atoms a second time, for processors that have AVX and fused multiply-adds. Clang refuses
// these two attributes together.
#if defined(__x86_64__) && !defined(__clang__)
#define HALITE_FOR_EACH_SIMD [[gnu::target_clones("fma", "default"), gnu::flatten]]
#else
#define HALITE_FOR_EACH_SIMD
#endif

/// A row of a stencil along z as one SIMD vector, which is longer than any window. The rows of a CPU's meshes go on for
/// as many points past their end, so that no stencil wraps along z.
struct VectorRow {
    static constexpr int width = 8;
    using Floats [[gnu::vector_size(width * sizeof(float)), gnu::aligned(sizeof(float))]] = float;

    Floats values;

    static HALITE_INLINE VectorRow at(const float* from) { return {*reinterpret_cast<const Floats*>(from)}; }
    HALITE_INLINE void storeAt(float* to) const { *reinterpret_cast<Floats*>(to) = values; }
    HALITE_INLINE float operator[](int k) const { return values[k]; }
    HALITE_INLINE void add(float factor, const VectorRow& other) { values += factor * other.values; }
};

constexpr int overhang = VectorRow::width;

template<class Window>
HALITE_INLINE void spreadWith(const Interpolation& in, const Window window, Range atoms, CpuInterpolator::OwnMesh& own)
{
    constexpr int order = Window::order;
    const MeshGeometry mesh = in.mesh.geometry();
    const std::size_t rowLength = mesh.points.z + overhang;
    for (const MeshAtom& atom : in.atoms.subspan(atoms.begin, atoms.size())) {
        if (atom.charge == 0) continue;
        const Stencil<order> stencil(mesh, window, mesh.placeOf(in.positions[atom.atom]));
        std::array<float*, order> planes{};
        std::array<std::size_t, order> rows{};
        for (int k = 0; k < order; k++) {
            const int x = stencil.along(mesh, 0, k);
            if (own.isTouched[x] == 0) {
                own.isTouched[x] = 1;
                own.planes[x].resize(mesh.points.y * rowLength);
            }
            planes[k] = own.planes[x].data();
            rows[k] = stencil.along(mesh, 1, k) * rowLength + stencil.corner().z;
        }
        VectorRow weights{};
        for (int k = 0; k < order; k++) weights.values[k] = stencil.weightsAlongZ()[k];
        stencil.spreadRows(atom.charge, [&](int i, int j, float share) {
            auto row = VectorRow::at(planes[i] + rows[j]);
            row.add(share, weights);
            row.storeAt(planes[i] + rows[j]);
        });
    }
}

HALITE_FOR_EACH_SIMD void spreadRun(const Interpolation& in, const AnyWindow& window, Range atoms,
                                    CpuInterpolator::OwnMesh& own)
{
    std::visit([&](const auto& chosen) { spreadWith(in, chosen, atoms, own); }, window);
}

void joinPlane(int x, const Int3& points, std::span<CpuInterpolator::OwnMesh> meshes, std::span<float> plane)
{
    std::ranges::fill(plane, 0);
    for (CpuInterpolator::OwnMesh& own : meshes) {
        if (own.isTouched[x] == 0) continue;
        const float* from = own.planes[x].data();
        for (float* to = plane.data(); to != plane.data() + plane.size(); to += points.z, from += points.z + overhang) {
            for (int z = 0; z < points.z; z++) to[z] += from[z];
            for (int z = 0; z < std::min(overhang, points.z); z++) to[z] += from[points.z + z];
        }
        std::ranges::fill(own.planes[x], 0);
    }
}

/// The rows of `potential` have the overhang.
template<class Window>
HALITE_INLINE void gatherWith(const Interpolation& in, const Window window, Range atoms, const float* potential,
                              std::span<Vec3> forces)
{
    constexpr int order = Window::order;
    const MeshGeometry mesh = in.mesh.geometry();
    const std::size_t rowLength = mesh.points.z + overhang;
    for (const MeshAtom& atom : in.atoms.subspan(atoms.begin, atoms.size())) {
        const Stencil<order> stencil(mesh, window, mesh.placeOf(in.positions[atom.atom]));
        std::array<const float*, order> planes{};
        std::array<std::size_t, order> rows{};
        for (int k = 0; k < order; k++) {
            planes[k] = potential + stencil.along(mesh, 0, k) * rowLength * mesh.points.y;
            rows[k] = stencil.along(mesh, 1, k) * rowLength + stencil.corner().z;
        }
        const auto rowAt = [&](int i, int j) { return VectorRow::at(planes[i] + rows[j]); };
        in.store(forces, atom, stencil, stencil.gatherRows(mesh, atom.charge, rowAt));
    }
}

HALITE_FOR_EACH_SIMD void gatherRun(const Interpolation& in, const AnyWindow& window, Range atoms,
                                    const float* potential, std::span<Vec3> forces)
{
    std::visit([&](const auto& chosen) { gatherWith(in, chosen, atoms, potential, forces); }, window);
}

Range atomsOfThisThread(const Interpolation& in)
{
    return Range{0, int(in.atoms.size())}.piece(omp_get_thread_num(), omp_get_num_threads());
}

} // namespace

void CpuInterpolator::spread(const Interpolation& in, const AnyWindow& window, std::span<float> charges)
{
    const Int3 points = in.mesh.fixed.points;
    const std::size_t planeSize = std::size_t(points.y) * points.z;
    meshes_.resize(omp_get_max_threads());
    for (OwnMesh& own : meshes_) {
        own.planes.resize(points.x);
        own.isTouched.assign(points.x, 0);
    }
#pragma omp parallel
    {
        spreadRun(in, window, atomsOfThisThread(in), meshes_[omp_get_thread_num()]);
#pragma omp barrier
#pragma omp for schedule(static) nowait
        for (int x = 0; x < points.x; x++) joinPlane(x, points, meshes_, charges.subspan(x * planeSize, planeSize));
    }
}

void CpuInterpolator::gather(const Interpolation& in, const AnyWindow& window, std::span<const float> potential,
                             std::span<Vec3> forces)
{
    const Int3 points = in.mesh.fixed.points;
    const std::size_t rows = std::size_t(points.x) * points.y, rowLength = points.z + overhang;
    potential_.resize(rows * rowLength);
#pragma omp parallel
    {
#pragma omp for schedule(static)
        for (std::size_t row = 0; row < rows; row++) {
            const float* const from = &potential[row * points.z];
            float* const end = std::copy_n(from, points.z, &potential_[row * rowLength]);
            std::copy_n(from, std::min(overhang, points.z), end);
        }
        gatherRun(in, window, atomsOfThisThread(in), potential_.data(), forces);
    }
}

} // namespace halite
