#include "domdec/domain_grid.hpp"

#include <limits>
#include <tuple>

namespace halite {

DomainGrid chooseDomainGrid(const Box& box, int ranks, double haloWidth)
{
    const Vec3d widths = faceDistances(box);
    const auto volumeWithHalo = [&](const Int3& cells) {
        double volume = 1;
        for (int d = 0; d < 3; d++) volume *= 1.0 / cells[d] + (cells[d] > 1 ? 2 * haloWidth / widths[d] : 0);
        return volume;
    };
    DomainGrid best;
    double least = std::numeric_limits<double>::infinity();
    for (int x = ranks; x >= 1; x--)
        for (int y = ranks / x; y >= 1; y--) {
            const Int3 cells{x, y, ranks / (x * y)};
            // The margin gives ties, also those that rounding blurs, to the first.
            if (ranks % (x * y) == 0 && volumeWithHalo(cells) < least * (1 - 1e-6))
                best.cells = cells, least = volumeWithHalo(cells);
        }
    return best;
}

Bounds domainBounds(const DomainGrid& grid, int rank, const Box& box, Reach reach, bool withHalo)
{
    const Vec3d widths = faceDistances(box);
    Vec3d margin{};
    for (int d = 0; d < 3; d++)
        margin[d] = (withHalo && grid.cells[d] > 1 ? reach.haloWidth() : reach.group) / widths[d];
    const Int3 cell = grid.cellOf(rank);
    return boundsOf(box, grid.corner(cell) - margin, grid.corner(cell + Int3{1, 1, 1}) + margin);
}

std::vector<Link> linksOf(Shell shell, const DomainGrid& grid, int rank, const Box& box, Reach reach)
{
    // The atoms that are given may themselves stick out of their domain.
    const Vec3d widths = faceDistances(box);
    Int3 most{};
    for (int d = 0; d < 3; d++)
        if (grid.cells[d] > 1) most[d] = int(std::ceil((reach.haloWidth() + reach.group) * grid.cells[d] / widths[d]));

    const Int3 here = grid.cellOf(rank);
    std::vector<Link> links;
    for (int x = -most.x; x <= most.x; x++)
        for (int y = -most.y; y <= most.y; y++)
            for (int z = -most.z; z <= most.z; z++) {
                const Int3 offset{x, y, z}, taker = here - offset;
                const int giveTo = grid.rankOf(taker);
                if (shell == Shell::half ? std::tuple(x, y, z) <= std::tuple(0, 0, 0) : giveTo == rank) continue;
                links.push_back(
                    {.takeFrom = grid.rankOf(here + offset),
                     .giveTo = giveTo,
                     .shift = shell == Shell::half ? grid.corner(grid.cellOf(giveTo) - taker).as<float>() : Vec3{},
                     .low = grid.corner(taker).as<float>(),
                     .high = grid.corner(taker + Int3{1, 1, 1}).as<float>()});
            }
    return links;
}

} // namespace halite
