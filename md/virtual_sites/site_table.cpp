#include "md/virtual_sites/site_table.hpp"

#include "core/base/error.hpp"
#include "physics/virtual_sites.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace halite {
namespace {

/// The SiteRule::level of each atom, or -1 for an atom that is not a virtual site.
std::vector<int> levelsOf(const MoleculeType& molecule, const std::string& origin)
{
    const auto refuse = [&](int atom, std::string_view what) {
        throw InputError(origin, "the virtual site {} ({}) of {} {}", atom + 1, molecule.atoms[atom].name,
                         molecule.name, what);
    };
    std::vector<int> levels(molecule.atoms.size(), -1);
    for (const VirtualSite& site : molecule.sites) {
        if (std::exchange(levels[site.site], 0) == 0) refuse(site.site, "is built twice; remove one");
        if (molecule.atoms[site.site].mass != 0) refuse(site.site, "has a mass; make it 0");
    }
    constexpr int deepest = 16;
    for (bool changed = true; std::exchange(changed, false);)
        for (const VirtualSite& site : molecule.sites)
            for (const int atom : site.atoms) {
                if (levels[atom] < levels[site.site]) continue;
                levels[site.site] = levels[atom] + 1;
                changed = true;
                if (levels[site.site] > deepest) refuse(site.site, "is built on itself, or on over 16 sites in a row");
            }
    return levels;
}

} // namespace

bool ridesOnWater(const MoleculeType& molecule, const VirtualSite& site)
{
    return std::ranges::any_of(molecule.settles, [&](const Settle& water) {
        return std::ranges::all_of(site.atoms, [&](int atom) { return std::ranges::count(water.atoms, atom) > 0; });
    });
}

SiteTable::SiteTable(const Model& model)
{
    for (const MoleculeType& molecule : model.topology.moleculeTypes) add(molecule, model.origin);
}

void SiteTable::add(const MoleculeType& molecule, const std::string& origin)
{
    const std::size_t first = rules.size();
    rules.resize(first + molecule.atoms.size());
    halo.isFound.resize(rules.size());
    halo.isSent.resize(rules.size());
    const std::vector<int> levelOf = levelsOf(molecule, origin);
    for (const VirtualSite& site : molecule.sites) {
        const int firstPart = int(parts.size());
        const bool isLocal = ridesOnWater(molecule, site);
        for (std::size_t k = 0; k < site.atoms.size(); k++) {
            parts.push_back({site.atoms[k] - site.site, k < site.parameters.size() ? site.parameters[k] : 0});
            halo.isFound[first + site.atoms[k]] = 1;
            if (!isLocal) halo.isSent[first + site.atoms[k]] = 1;
        }
        rules[first + site.site] = {site.kind, levelOf[site.site], {firstPart, int(parts.size())}};
        levels = std::max(levels, levelOf[site.site] + 1);
    }
    std::vector<int>& order = sitesByLevel_.emplace_back(molecule.sites.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int k) { return levelOf[molecule.sites[k].site]; });
}

std::vector<Vec3> SiteTable::placedPositions(const System& system) const
{
    std::vector<Vec3> x = system.positions;
    const BoxF box = system.box.as<float>();
    system.model.topology.forEachMolecule([&](int type, int first) {
        for (const int index : sitesByLevel_[type]) {
            const VirtualSite& site = system.model.topology.moleculeTypes[type].sites[index];
            const Vec3 origin = x[first + site.atoms[0]];
            const auto armTo = [&](int k) { return box.nearestImage(x[first + site.atoms[k + 1]] - origin); };
            const auto parameter = [&](int k) { return site.parameters[k]; };
            x[first + site.site] =
                origin + siteGeometry(site.kind, int(site.atoms.size()) - 1, armTo, parameter).position();
        }
    });
    return x;
}

} // namespace halite
