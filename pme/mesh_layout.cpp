#include "pme/mesh_layout.hpp"

#include <array>

namespace halite {
namespace {

/// Calls use(row of the window, part of the slab's row) for those that they share.
template<class Use>
void forEachSharedRow(const MeshWindow& window, Range slab, const Int3& points, const Use& use)
{
    for (int x = 0; x < window.size.x; x++) {
        const int plane = wrapped(window.origin.x + x, points.x);
        for (int y = 0; y < window.size.y && plane >= slab.begin && plane < slab.end; y++)
            use(RowPart{x * window.size.y + y},
                RowPart{(plane - slab.begin) * points.y + wrapped(window.origin.y + y, points.y),
                        wrapped(window.origin.z, points.z)});
    }
}

} // namespace

int fftRanksFor(const Int3& points, int ranks, MeshHardware hardware)
{
    // Sharing takes two more rounds of messages, which last about as long as moving and transforming this many points.
    constexpr std::array fewestPoints{2e4, 1e5, 1e6};
    const double worthwhile = double(points.x) * points.y * points.z / fewestPoints[int(hardware)];
    return int(std::clamp<double>(worthwhile, 1, std::min({ranks, points.x, points.y})));
}

Range MeshLayout::slabOf(int rank, int axis) const
{
    const Range slabs = Range{0, fftRanks}.piece(rank, ranks());
    return slabs.empty() ? Range{} : Range{0, points[axis]}.piece(slabs.begin, fftRanks);
}

std::vector<MeshWindow> MeshLayout::windowsFor(std::span<const Region> regions, const Box& box) const
{
    // The box's widths are rounded down in steps of 3%, so that a barostat seldom changes the windows.
    constexpr double rung = 0.03;
    Vec3d reach{};
    for (int d = 0; d < 3; d++) reach[d] = margin / std::exp(rung * std::floor(std::log(faceDistances(box)[d]) / rung));

    std::vector<MeshWindow> all;
    int depth = 0;
    for (const auto& [low, high] : regions) {
        MeshWindow& window = all.emplace_back();
        for (int d = 0; d < 3; d++) {
            window.origin[d] = int(std::floor((low[d] - reach[d]) * points[d]));
            window.size[d] = int(std::floor((high[d] + reach[d]) * points[d])) + order - window.origin[d];
        }
        depth = std::max(depth, window.size.z);
    }
    for (MeshWindow& window : all) {
        window.size.z = depth;
        for (int d = 0; d < 3; d++)
            if (window.size[d] >= points[d]) {
                window.origin[d] = 0;
                window.size[d] = points[d];
            }
    }
    return all;
}

RowMove RowMove::reversed() const
{
    RowMove back = *this;
    std::swap(back.given, back.taken);
    std::swap(back.lengths.given, back.lengths.taken);
    return back;
}

RowMove windowsToSlabs(const MeshLayout& layout, int rank)
{
    RowMove move(layout.ranks(), {layout.windows[rank].size.z, layout.points.z});
    for (int peer = 0; peer < layout.ranks(); peer++) {
        forEachSharedRow(layout.windows[rank], layout.slabOf(peer, 0), layout.points,
                         [&](RowPart ofWindow, RowPart /*ofSlab*/) { move.given[peer].push_back(ofWindow); });
        forEachSharedRow(layout.windows[peer], layout.slabOf(rank, 0), layout.points,
                         [&](RowPart /*ofWindow*/, RowPart ofSlab) { move.taken[peer].push_back(ofSlab); });
    }
    return move;
}

RowMove planesToWaves(const MeshLayout& layout, int rank)
{
    RowMove move(layout.ranks(), {layout.points.z / 2 + 1, layout.points.z / 2 + 1});
    const Range ownPlanes = layout.slabOf(rank, 0), ownWaves = layout.slabOf(rank, 1);
    for (int peer = 0; peer < layout.ranks(); peer++) {
        const Range planes = layout.slabOf(peer, 0), waves = layout.slabOf(peer, 1);
        for (int x = 0; x < ownPlanes.size(); x++)
            for (int y = waves.begin; y < waves.end; y++) move.given[peer].push_back({x * layout.points.y + y});
        for (int row = planes.begin * ownWaves.size(); row < planes.end * ownWaves.size(); row++)
            move.taken[peer].push_back({row});
    }
    return move;
}

RowMove valuesToSlabs(const MeshLayout& layout, int rank)
{
    RowMove move(layout.ranks(), {1, 1});
    for (int peer = 0; peer < layout.ranks(); peer++) {
        if (!layout.slabOf(peer, 0).empty()) move.given[peer].push_back({0});
        if (!layout.slabOf(rank, 0).empty()) move.taken[peer].push_back({0});
    }
    return move;
}

RowMove sumFromSlabs(const MeshLayout& layout, int rank)
{
    RowMove move(layout.ranks(), {1, 1});
    for (int taker = layout.ranks() - 1, giver = taker; taker >= 0; taker--) { // the last rank always has a slab
        if (!layout.slabOf(taker, 0).empty()) giver = taker;
        if (giver == rank) move.given[taker].push_back({0});
        if (taker == rank) move.taken[giver].push_back({0});
    }
    return move;
}

} // namespace halite
