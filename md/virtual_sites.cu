#include "md/virtual_sites.hpp"

#include "core/for_each.hpp"
#include "physics/virtual_sites.hpp"

namespace halite {
namespace {

struct PlaceSite {
    std::span<const SiteRule> rules;
    std::span<const AtomIdentity> identities;
    std::span<Vec3> x;

    HALITE_INLINE void operator()(int site) const
    {
        const SiteRule& rule = rules[identities[site].kind];
        if (!rule.isSite) return;
        const Vec3 origin = x[site + rule.offsets[0]];
        x[site] =
            origin + sitePosition(rule.weights, x[site + rule.offsets[1]] - origin, x[site + rule.offsets[2]] - origin);
    }
};

struct SpreadSite {
    std::span<const SiteRule> rules;
    std::span<const AtomIdentity> identities;
    std::span<const Vec3> x;
    std::span<Vec3> forces;

    template<class... Sums>
    HALITE_INLINE void operator()(int site, Sums&... sums) const
    {
        const SiteRule& rule = rules[identities[site].kind];
        if (!rule.isSite) return;
        const Vec3 origin = x[site + rule.offsets[0]];
        const auto shares = siteForceShares(rule.weights, x[site + rule.offsets[1]] - origin,
                                            x[site + rule.offsets[2]] - origin, forces[site]);
        forces[site] = Vec3{};
        HALITE_UNROLL
        for (int k = 0; k < 3; k++) {
            const int atom = site + rule.offsets[k];
            atomic::add(forces[atom], shares[k]);
            ((sums.virial += outer(x[atom] - x[site], -0.5F * shares[k]).template as<double>()), ...);
        }
    }
};

} // namespace

VirtualSites::VirtualSites(const ConstraintGroups& groups, Stream& stream) : rules_(stream.device(), "site rules")
{
    if (std::ranges::any_of(groups.sites(), &SiteRule::isSite)) upload(stream, rules_, groups.sites());
}

void VirtualSites::place(Stream& stream, const Buffer<AtomIdentity>& identities, Buffer<Vec3>& positions) const
{
    if (rules_.size() == 0 || positions.size() == 0) return;
    Launch launch(stream, "place sites");
    forEach(launch, {0, positions.count()},
            PlaceSite{launch.read(rules_), launch.read(identities), launch.write(positions)});
}

void VirtualSites::spreadForces(Stream& stream, const Buffer<AtomIdentity>& identities, const Buffer<Vec3>& positions,
                                Buffer<Vec3>& forces, Buffer<ForceSums>* sums) const
{
    if (rules_.size() == 0 || positions.size() == 0) return;
    Launch launch(stream, "spread site forces");
    const SpreadSite spread{launch.read(rules_), launch.read(identities), launch.read(positions), launch.write(forces)};
    if (sums)
        sumEach(launch, {0, positions.count()}, spread, launch.accumulate(*sums));
    else
        forEach(launch, {0, positions.count()}, spread);
}

} // namespace halite
