// The division of the box into domains, which are equal cells in fractional coordinates.
#pragma once

#include "core/box.hpp"
#include "core/range.hpp"

#include <cstdint>
#include <vector>

namespace halite {

struct DomainGrid {
    Int3 cells{1, 1, 1};

    HALITE_INLINE int count() const { return cells.x * cells.y * cells.z; }
    HALITE_INLINE int rankOf(const Int3& cell) const
    {
        return (wrapped(cell.x, cells.x) * cells.y + wrapped(cell.y, cells.y)) * cells.z + wrapped(cell.z, cells.z);
    }
    Int3 cellOf(int rank) const { return {rank / (cells.y * cells.z), rank / cells.z % cells.y, rank % cells.z}; }

    /// The fractional coordinates of a cell's lowest corner.
    Vec3d corner(const Int3& cell) const
    {
        return {double(cell.x) / cells.x, double(cell.y) / cells.y, double(cell.z) / cells.z};
    }

    /// 1 along each box vector that is not divided.
    Int3 periodic() const { return {cells.x == 1, cells.y == 1, cells.z == 1}; }
};

/// The grid of `ranks` domains whose halos are smallest.
DomainGrid chooseDomainGrid(const Box& box, int ranks, double haloWidth);

/// How far a domain's work reaches, in nm.
struct Reach {
    double interaction = 0; ///< from a home atom to the farthest atom that it needs
    double group = 0;       ///< from the atom that decides a group's domain to the others

    double haloWidth() const { return interaction + group; }
};

/// Bounds that hold all of a rank's home atoms, or with `withHalo` its halo too.
Bounds domainBounds(const DomainGrid& grid, int rank, const Box& box, Reach reach, bool withHalo);

/// Pairs need the domains on one side, each in its own image. Guests come from all sides and are not shifted.
enum class Shell : std::uint8_t { half, whole };

/// One direction of a shell. A rank takes atoms from the domain that lies that way, and gives its own to the
/// domain that lies the other way. Either may be more than one cell off, or be the rank itself in another image.
struct Link {
    int takeFrom, giveTo;
    Vec3 shift;     ///< in box vectors; it moves given atoms next to the domain that takes them
    Vec3 low, high; ///< that domain in fractional coordinates, as seen from this one
};

/// In the same order of directions on every rank.
std::vector<Link> linksOf(Shell shell, const DomainGrid& grid, int rank, const Box& box, Reach reach);

} // namespace halite
