#include "pme/interpolation.hpp"

#include <omp.h>

namespace halite {
namespace {

/// Calls use(indexOf), where indexOf(i, j, k) is the mesh index at those offsets from the stencil's corner. Most
/// stencils do not wrap around the mesh, and their rows can then be moved as vectors.
template<int order, class Use>
HALITE_INLINE void withIndexing(const Stencil<order>& stencil, const MeshGeometry& mesh, const Use& use)
{
    const Int3 corner = stencil.corner();
    if (corner.z + order <= mesh.points.z)
        use([&](int i, int j, int k) {
            return std::ptrdiff_t(mesh.index(stencil.along(mesh, 0, i), stencil.along(mesh, 1, j), corner.z)) + k;
        });
    else
        use([&](int i, int j, int k) { return stencil.meshIndex(mesh, i, j, k); });
}

/// Adds to the planes of x that are in `slab`, and to no others, so that threads need no atomics.
template<int order>
void spreadSlab(const Interpolation& in, Range slab, std::span<float> charges)
{
    const MeshGeometry mesh = in.mesh;
    const auto isOwn = [&](int plane) { return plane >= slab.begin && plane < slab.end; };
    for (const MeshAtom& atom : in.atoms) {
        const Vec3 position = in.positions[atom.atom];
        const int last = mesh.pointBelow(mesh.placeOf(position, 0), 0) + order - 1;
        if (wrapped(last - slab.begin, mesh.points.x) >= slab.size() + order - 1) continue;
        const Stencil<order> stencil(mesh, position);
        withIndexing(stencil, mesh, [&](const auto& indexOf) {
            stencil.spread(atom.charge, [&](int i, int j, int k, float share) {
                if (isOwn(stencil.along(mesh, 0, i))) charges[indexOf(i, j, k)] += share;
            });
        });
    }
}

template<int order>
void gatherAll(const Interpolation& in, std::span<const float> potential, std::span<Vec3> forces)
{
#pragma omp parallel for schedule(static)
    for (const MeshAtom& atom : in.atoms) {
        const Stencil<order> stencil(in.mesh, in.positions[atom.atom]);
        withIndexing(stencil, in.mesh, [&](const auto& indexOf) {
            in.store(forces[atom.atom], stencil.gather(in.mesh, atom.charge, [&](int i, int j, int k) {
                return potential[indexOf(i, j, k)];
            }));
        });
    }
}

} // namespace

void spreadOnCpu(const Interpolation& in, std::span<float> charges)
{
#pragma omp parallel
    {
        const Range slab = Range{0, in.mesh.points.x}.piece(omp_get_thread_num(), omp_get_num_threads());
        if (!slab.empty()) withOrder(in.order, [&]<int order>() { spreadSlab<order>(in, slab, charges); });
    }
}

void gatherOnCpu(const Interpolation& in, std::span<const float> potential, std::span<Vec3> forces)
{
    withOrder(in.order, [&]<int order>() { gatherAll<order>(in, potential, forces); });
}

} // namespace halite
