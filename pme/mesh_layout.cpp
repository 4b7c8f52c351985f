#include "pme/mesh_layout.hpp"

#include <algorithm>

namespace halite {
namespace {

/// Calls use(row of the window, row of the slab) for those that they share.
template<class Use>
void forEachSharedRow(const MeshWindow& window, Range slab, const Int3& points, const Use& use)
{
    for (int x = 0; x < window.size.x; x++) {
        const int plane = wrapped(window.origin.x + x, points.x);
        for (int y = 0; y < window.size.y && plane >= slab.begin && plane < slab.end; y++)
            use(x * window.size.y + y, (plane - slab.begin) * points.y + wrapped(window.origin.y + y, points.y));
    }
}

} // namespace

MeshWindow windowAround(const Vec3d& low, const Vec3d& high, const Int3& points, int order)
{
    MeshWindow window{{}, points};
    for (int d = 0; d < 2; d++) {
        const int first = int(std::floor(low[d] * points[d])), end = int(std::floor(high[d] * points[d])) + order;
        if (end - first < points[d]) window.origin[d] = first, window.size[d] = end - first;
    }
    return window;
}

int fftRanksFor(const Int3& points, int ranks, bool onGpu)
{
    // Sharing takes two more rounds of messages, which last about as long as transforming this many points.
    const double fewestPoints = onGpu ? 1e6 : 2e4;
    const double worthwhile = double(points.x) * points.y * points.z / fewestPoints;
    return int(std::clamp<double>(worthwhile, 1, std::min({ranks, points.x, points.y})));
}

Range MeshLayout::slabOf(int rank, int axis) const
{
    const Range slabs = Range{0, fftRanks}.piece(rank, ranks());
    return slabs.empty() ? Range{} : Range{0, points[axis]}.piece(slabs.begin, fftRanks);
}

RowMove windowsToSlabs(const MeshLayout& layout, int rank)
{
    RowMove move{RowsByPeer(layout.ranks()), RowsByPeer(layout.ranks())};
    for (int peer = 0; peer < layout.ranks(); peer++) {
        forEachSharedRow(layout.windows[rank], layout.slabOf(peer, 0), layout.points,
                         [&](int ofWindow, int /*ofSlab*/) { move.given[peer].push_back(ofWindow); });
        forEachSharedRow(layout.windows[peer], layout.slabOf(rank, 0), layout.points,
                         [&](int /*ofWindow*/, int ofSlab) { move.taken[peer].push_back(ofSlab); });
    }
    return move;
}

RowMove planesToWaves(const MeshLayout& layout, int rank)
{
    RowMove move{RowsByPeer(layout.ranks()), RowsByPeer(layout.ranks())};
    const Range ownPlanes = layout.slabOf(rank, 0), ownWaves = layout.slabOf(rank, 1);
    for (int peer = 0; peer < layout.ranks(); peer++) {
        const Range planes = layout.slabOf(peer, 0), waves = layout.slabOf(peer, 1);
        for (int x = 0; x < ownPlanes.size(); x++)
            for (int y = waves.begin; y < waves.end; y++) move.given[peer].push_back(x * layout.points.y + y);
        for (int row = planes.begin * ownWaves.size(); row < planes.end * ownWaves.size(); row++)
            move.taken[peer].push_back(row);
    }
    return move;
}

} // namespace halite
