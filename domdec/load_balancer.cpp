#include "domdec/load_balancer.hpp"

#include <algorithm>
#include <numeric>

namespace halite {
namespace {

double sumOf(std::span<const double> values)
{
    return std::accumulate(values.begin(), values.end(), 0.0);
}

/// Where the planes would share out the load equally, if it were even within each slab.
std::vector<double> evenPlanes(std::span<const double> loads, std::span<const double> planes)
{
    const double share = sumOf(loads) / double(loads.size());
    std::vector<double> even(planes.begin(), planes.end());
    double below = 0; // the load of the slabs before `slab`
    for (std::size_t plane = 1, slab = 0; plane < loads.size(); plane++) {
        const double wanted = share * double(plane);
        while (below + loads[slab] < wanted) below += loads[slab++];
        even[plane] = std::lerp(planes[slab], planes[slab + 1], (wanted - below) / loads[slab]);
    }
    return even;
}

} // namespace

double imbalanceOf(std::span<const double> loads)
{
    const double total = sumOf(loads);
    return total > 0 ? std::ranges::max(loads) * double(loads.size()) / total - 1 : 0;
}

LoadBalancer::LoadBalancer(const DomainGrid& grid, Reach reach) : reach_(reach), shares_(grid.count())
{
    for (int d = 0; d < 3; d++) paces_[d].resize(grid.planes[d].size());
}

bool LoadBalancer::balance(std::span<const double> loads, const Box& box, DomainGrid& grid)
{
    constexpr int longestMemory = 10;
    const double total = sumOf(loads);
    if (total <= 0) return false;
    samples_ = std::min(samples_ + 1, longestMemory);
    for (int rank = 0; rank < grid.count(); rank++)
        shares_[rank] = std::lerp(shares_[rank], loads[rank] / total, 1.0 / samples_);

    bool moved = false;
    for (int d = 0; d < 3; d++) {
        std::vector<double> slabLoads(grid.cells[d]);
        for (int rank = 0; rank < grid.count(); rank++) slabLoads[grid.cellOf(rank)[d]] += shares_[rank];
        // Thinner domains would need many more links, and save little since their halos hardly shrink.
        const double narrowest = std::min(1.0 / grid.cells[d], reach_.haloWidth() / faceDistances(box)[d]) / 4;
        moved = movePlanes(slabLoads, narrowest, grid.planes[d], paces_[d]) || moved;
    }
    if (moved) samples_ = 0;
    return moved;
}

bool LoadBalancer::movePlanes(std::span<const double> slabLoads, double narrowest, std::span<double> planes,
                              std::span<Pace> paces) const
{
    // A move costs a new plan of the mesh's messages, so it waits until the imbalance stands out from the noise.
    constexpr double tolerance = 0.02, noiseOfOneSample = 0.06;
    if (imbalanceOf(slabLoads) < tolerance + noiseOfOneSample / samples_) return false;

    const std::vector<double> before(planes.begin(), planes.end()), even = evenPlanes(slabLoads, planes);
    const std::size_t last = planes.size() - 1;
    for (std::size_t k = 1; k < last; k++) {
        const double error = even[k] - before[k];
        Pace& pace = paces[k];
        pace = {std::clamp(pace.gain * (error * pace.lastError < 0 ? 0.5 : 1.3), 0.05, 1.0), error};
        planes[k] = std::clamp(before[k] + pace.gain * error, std::midpoint(before[k - 1], before[k]),
                               std::midpoint(before[k], before[k + 1]));
        planes[k] = std::max(planes[k], planes[k - 1] + narrowest);
    }
    for (std::size_t k = last - 1; k > 0; k--) planes[k] = std::min(planes[k], planes[k + 1] - narrowest);
    return !std::ranges::equal(planes, before);
}

} // namespace halite
