#include "io/input/text/virtual_sites.hpp"

#include "io/input/text/bonds.hpp"

#include <numbers>

namespace halite::text {
namespace {

/// A site is bonded to the first atom that it is built on, the centre. Its arms lead from there to atoms 1, 2 and 3.
class SiteAtRest {
public:
    SiteAtRest(const Entry& entry, const Geometry& geometry)
        : entry_(entry), geometry_(geometry), site_(entry.atoms[0]), centre_(entry.atoms[1])
    {
    }

    /// The site's bond is in line with a point between the ends of the arms.
    Vec3d betweenTwo() const { return {across(1) / (across(1) + across(2)), -bond(), 0}; }

    Vec3d betweenThree() const
    {
        // Seen along the bond, that point's weights are the areas of the triangles that the arms span.
        const double toSecond = turn(2), toThird = turn(3);
        const Vec3d areas{-across(2) * across(3) * std::sin(toSecond + toThird),
                          across(1) * across(3) * std::sin(toThird), across(1) * across(2) * std::sin(toSecond)};
        const double total = areas.x + areas.y + areas.z;
        return {areas.y / total, areas.z / total, -bond()};
    }

    /// The arms are scaled to end in a plane at right angles to the bond.
    Vec3d alongNormal() const { return {along(1) / along(2), along(1) / along(3), bond()}; }

    Vec3d atAngle() const
    {
        const double degrees = toSite(1) / radiansPerDegree;
        return {entry_.isMirrored ? 360 - degrees : degrees, bond(), 0};
    }

    Vec3d outOfPlane() const
    {
        const double cosine = std::cos(between(2)), sine2 = 1 - cosine * cosine;
        const double onFirst = bond() * std::cos(toSite(1)), onSecond = bond() * std::cos(toSite(2));
        const double a = (onFirst - cosine * onSecond) / sine2, b = (onSecond - cosine * onFirst) / sine2;
        const double height = std::sqrt(bond() * bond() - a * onFirst - b * onSecond);
        return {a / arm(1), b / arm(2), -side() * height / (arm(1) * arm(2) * std::sqrt(sine2))};
    }

    /// In a methyl or amine group the arms end in two dummy masses, and the heavy atom, which follows them in the
    /// topology, is on the axis between. One hydrogen is in their plane, and the others a third of a turn from it.
    Vec3d inRotor() const
    {
        const int heavy = std::max(entry_.atoms[2], entry_.atoms[3]) + 1;
        double height = length(centre_, heavy), radius = 0;
        if (site_ != heavy) {
            const double angle = geometry_.angle(centre_, heavy, site_, entry_.place);
            height -= length(heavy, site_) * std::cos(angle);
            radius = length(heavy, site_) * std::sin(angle);
        }
        const double azimuth =
            entry_.function->siteKind == SiteKind::outOfPlane ? side() * 2 * std::numbers::pi / 3 : 0;
        const double width = length(entry_.atoms[2], entry_.atoms[3]);
        const double depth = std::sqrt(arm(1) * arm(1) - width * width / 4);
        const double mean = height / depth / 2, lean = radius * std::cos(azimuth) / width;
        return {mean + lean, mean - lean, radius * std::sin(azimuth) / (depth * width)};
    }

private:
    double length(int first, int second) const { return geometry_.length(first, second, entry_.place); }
    double side() const { return entry_.isMirrored ? -1 : 1; }
    double bond() const { return length(centre_, site_); }
    double arm(int k) const { return length(centre_, entry_.atoms[k + 1]); }
    double toSite(int k) const { return geometry_.angle(site_, centre_, entry_.atoms[k + 1], entry_.place); }
    /// The angle from the first arm to another.
    double between(int k) const { return geometry_.angle(entry_.atoms[2], centre_, entry_.atoms[k + 1], entry_.place); }
    // An arm's parts along the bond and across it.
    double along(int k) const { return arm(k) * std::cos(toSite(k)); }
    double across(int k) const { return arm(k) * std::sin(toSite(k)); }
    /// About the bond, from the first arm to another.
    double turn(int k) const
    {
        return std::acos((arm(1) * arm(k) * std::cos(between(k)) - along(1) * along(k)) / (across(1) * across(k)));
    }

    const Entry& entry_;
    const Geometry& geometry_;
    int site_, centre_;
};

Vec3d parametersOf(const Entry& entry, const Geometry& geometry, bool isInRotor)
{
    const SiteAtRest site(entry, geometry);
    const int arms = entry.function->atomCount - 2;
    switch (entry.function->siteKind) {
    case SiteKind::linear:
        if (isInRotor) return site.inRotor();
        break;
    case SiteKind::fixedDistance:
        if (arms > 1) return arms == 2 ? site.betweenTwo() : site.betweenThree();
        break;
    case SiteKind::outOfPlane: return isInRotor ? site.inRotor() : site.outOfPlane();
    case SiteKind::fixedAngle: return site.atAngle();
    case SiteKind::alongNormal: return site.alongNormal();
    }
    entry.place.refuse("this site needs its parameters, which do not follow from bonds and angles");
}

} // namespace

void deriveSiteParameters(Molecule& molecule, const Names& atomTypes)
{
    const auto isDummyMass = [&](int atom) {
        const std::string type = lowerCase(atomTypes[molecule.type.atoms[atom].ljType]);
        return type.starts_with("mch3") || type.starts_with("mnh");
    };
    std::optional<Geometry> geometry;
    for (auto& [function, list] : molecule.entries)
        for (Entry& entry : list) {
            if (!entry.lacksParameters) continue;
            if (!geometry) geometry.emplace(molecule);
            const bool isInRotor =
                function->atomCount == 4 && isDummyMass(entry.atoms[2]) && isDummyMass(entry.atoms[3]);
            const Vec3 values = parametersOf(entry, *geometry, isInRotor).as<float>();
            entry.values = {values.x, values.y, values.z};
        }
}

} // namespace halite::text
