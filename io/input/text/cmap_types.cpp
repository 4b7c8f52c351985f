#include "io/input/text/cmap_types.hpp"

#include "core/base/range.hpp"
#include "io/input/text/parameters.hpp"

#include <algorithm>
#include <numbers>

namespace halite::text {
namespace {

/// The slopes, per grid step, of the periodic cubic splines through a square grid along one of its axes. They solve
/// s[i-1] + 4 s[i] + s[i+1] = 3 (y[i+1] - y[i-1]), whose response to each point falls off as (sqrt(3) - 2)^distance.
std::vector<double> slopes(const std::vector<double>& grid, int side, int stride)
{
    constexpr int reach = 30; // beyond it the weights are under 1e-16
    std::vector<double> result(grid.size());
    for (int point = 0; point < std::ssize(grid); point++) {
        const int i = point / stride % side;
        const auto at = [&](int offset) { return grid[point + (wrapped(i + offset, side) - i) * stride]; };
        double weight = -3;
        for (int distance = 1; distance <= reach; distance++) {
            weight *= std::numbers::sqrt3 - 2;
            result[point] += weight * (at(distance) - at(-distance));
        }
    }
    return result;
}

} // namespace

void CmapTypes::read(const Line& line, const Names& bondedNames, Remarks& remarks)
{
    Atoms& type = types_.emplace_back();
    for (int k = 0; k < std::ssize(type.bondedTypes); k++) {
        const std::string_view word = line.word(k, "an atom type"); // TYPE or TYPE-RESIDUE
        const std::string_view name = bondedNames.contains(word) ? word : word.substr(0, word.find('-'));
        type.bondedTypes[k] = bondedNames.find(name, line);
        if (name != word && !word.ends_with("-*")) type.residues[k] = word.substr(name.size() + 1);
    }
    functionOf(line, "cmap", line.number<int>(5, "the function"));
    const int side = line.number<int>(6, "the size of the grid");
    if (side < 1 || side != line.number<int>(7, "the size of the grid") || (size() > 1 && side != grids_.side))
        line.refuse("all CMAPs must be square and of one size");
    const std::vector<double> energies = numbersFrom(line, 8, remarks);
    if (std::ssize(energies) != std::int64_t(side) * side)
        line.refuse("this map of {0} x {0} points has {1} values", side, energies.size());

    grids_.side = side;
    const std::vector<double> byPhi = slopes(energies, side, side), byPsi = slopes(energies, side, 1),
                              byBoth = slopes(byPsi, side, side);
    for (std::size_t k = 0; k < energies.size(); k++)
        grids_.points.push_back({float(energies[k]), float(byPhi[k]), float(byPsi[k]), float(byBoth[k])});
}

std::optional<int> CmapTypes::find(const Atoms& atoms) const
{
    const auto fits = [](const std::string& wanted, const std::string& name) {
        return wanted.empty() || wanted == name;
    };
    const auto found = std::ranges::find_if(types_, [&](const Atoms& type) {
        return type.bondedTypes == atoms.bondedTypes && std::ranges::equal(type.residues, atoms.residues, fits);
    });
    return found == types_.end() ? std::nullopt : std::optional(int(found - types_.begin()));
}

} // namespace halite::text
