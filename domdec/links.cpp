#include "domdec/links.hpp"

#include <set>
#include <tuple>

namespace halite {
namespace {

/// The fewest cells in a row along d that are everywhere at least `length` long, in fractional coordinates.
int cellsSpanning(const DomainGrid& grid, int d, double length)
{
    int count = 1;
    for (int first = 0; first < grid.cells[d]; first++)
        while (grid.plane(d, first + count) - grid.plane(d, first) < length) count++;
    return count;
}

} // namespace

std::vector<Link> linksOf(Shell shell, const DomainGrid& grid, int rank, const Box& box, Reach reach)
{
    // The atoms that are sent may themselves lie outside their domain.
    const Vec3d widths = faceDistances(box);
    Int3 most{};
    for (int d = 0; d < 3; d++)
        if (grid.cells[d] > 1) most[d] = cellsSpanning(grid, d, (reach.haloWidth() + reach.group) / widths[d]);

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

std::vector<int> neighboursOf(const DomainGrid& grid, int rank, const Box& box, Reach reach)
{
    std::set<int> neighbours;
    for (const Link& link : linksOf(Shell::whole, grid, rank, box, reach)) neighbours.insert(link.giveTo);
    return {neighbours.begin(), neighbours.end()};
}

} // namespace halite
