// Which domains send halo atoms to which, and which atoms they send.
#pragma once

#include "domdec/domain_grid.hpp"

#include <algorithm>

namespace halite {

/// The neighbouring domains that a halo draws on. The pair halo is a half shell, with its atoms shifted to their
/// periodic image. A constraint halo is a whole shell, and its atoms are not shifted.
enum class Shell : std::uint8_t { half, whole };

/// One direction of a halo exchange. A rank receives atoms from the domain that lies that way, and sends its own to the
/// domain that lies the other way. Either may be more than one cell off, or be the rank itself in another image.
struct Link {
    int takeFrom, giveTo; ///< ranks
    Vec3 shift;           ///< in box vectors; it moves given atoms next to the domain that takes them
    Vec3 low, high;       ///< that domain in fractional coordinates, as seen from this one
};

/// A rank's links, in the same order of directions on every rank.
std::vector<Link> linksOf(Shell shell, const DomainGrid& grid, int rank, const Box& box, Reach reach);

/// The other ranks of the whole shell, each once. The relation is symmetric.
std::vector<int> neighboursOf(const DomainGrid& grid, int rank, const Box& box, Reach reach);

/// Says whether a home atom is near enough to a link's receiving domain to be sent to it.
class LinkFilter {
public:
    LinkFilter(const DomainGrid& grid, const Box& box, Reach reach)
        : nmPerUnit_(scaled(faceDistances(box).as<float>(), (Int3{1, 1, 1} - grid.periodic()).as<float>())),
          width_(float(reach.haloWidth())), isRectangular_(box.isRectangular())
    {
    }

    /// `s` is in fractional coordinates.
    HALITE_INLINE bool carries(const Link& link, const Vec3& s) const
    {
        const Vec3 below = scaled(link.low - s, nmPerUnit_), above = scaled(s - link.high, nmPerUnit_);
        const Vec3 gap{std::max({below.x, above.x, 0.0F}), std::max({below.y, above.y, 0.0F}),
                       std::max({below.z, above.z, 0.0F})};
        // Between faces that are not at right angles, only the widest gap is sure to be no more than the distance.
        return (isRectangular_ ? norm(gap) : std::max({gap.x, gap.y, gap.z})) < width_;
    }

private:
    Vec3 nmPerUnit_; ///< of each fractional coordinate, across the faces; 0 where the box is not divided
    float width_;
    bool isRectangular_;
};

} // namespace halite
