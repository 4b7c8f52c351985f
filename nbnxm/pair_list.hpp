// The pair list. A row pairs one cluster of eight i-atoms with single j-atoms; the kernels give each lane one j-atom.
#pragma once

#include "core/base/range.hpp"
#include "core/base/shifts.hpp"
#include "core/device/buffer.hpp"

#include <array>
#include <cstdint>

namespace halite {

inline constexpr int clusterSize = 8;
/// A tile is this many successive entries of a row, one for each lane of a warp.
inline constexpr int tileSize = 32;
/// A cluster with more neighbours than this gets several rows.
inline constexpr int longestRow = 31 * tileSize;

/// A j-atom's slot, and which of its periodic images is meant.
using Entry = std::uint32_t;
inline constexpr int slotBits = 27, mostSlots = 1 << slotBits;

HALITE_INLINE constexpr Entry makeEntry(int slot, int shift)
{
    return Entry(slot) | Entry(shift) << slotBits;
}
HALITE_INLINE constexpr int slotOf(Entry entry)
{
    return int(entry & (mostSlots - 1));
}
HALITE_INLINE constexpr int shiftOf(Entry entry)
{
    return int(entry >> slotBits);
}

/// The dummy entry, which fills up a row's last tile. Its slot, 0, holds an atom that is far from all others.
inline constexpr Entry nobody = makeEntry(0, noShift);
/// The coordinate of the dummy atom in slot 0 along each axis, in nm. Padding atoms lie at minus this.
inline constexpr float farAway = 1e6F;

/// The exclusion mask of an entry. Bit i is set if i-atom i interacts fully with the j-atom. Bit 8 + i is set if the
/// pair is counted in this row, if only for the Ewald or reaction-field correction that excluded pairs keep.
using PairMask = std::uint16_t;
inline constexpr PairMask allPairs = 0xffff;

/// The work that an entry needs. A row is sorted in this order, and a tile runs the code that its first entry needs.
/// Only the inner list has entries for Lennard-Jones alone, which are those beyond its Coulomb radius. On a GPU they
/// share no tile that is for charges alone: see ljOnlyStart.
enum class EntryKind : std::uint8_t { masked, withLj, chargeOnly, ljOnly };

/// How far a list reaches from its i-atoms, in nm.
struct ListRadii {
    double all = 0;     ///< for Lennard-Jones, and for excluded pairs
    double coulomb = 0; ///< no more than `all`

    bool operator==(const ListRadii&) const = default;
};

/// ListRadii as the kernels take them.
struct SquaredRadii {
    float all, coulomb;

    static SquaredRadii of(const ListRadii& radii)
    {
        return {float(radii.all) * float(radii.all), float(radii.coulomb) * float(radii.coulomb)};
    }
};

/// Where each EntryKind ends in a row, in entries.
struct RowEnds {
    int masked, withLj, chargeOnly, ljOnly;
};

/// One i-cluster and the range of its j-entries, which are sorted by EntryKind.
struct alignas(16) Row {
    int firstTile; ///< the row's entries start at this multiple of tileSize
    int firstMask;
    std::uint64_t cluster : 24, maskedEnd : 10, ljEnd : 10, chargeEnd : 10, size : 10; ///< the ends are in entries

    HALITE_INLINE std::size_t firstEntry() const { return std::size_t(firstTile) * tileSize; }
};

HALITE_INLINE Row makeRow(int cluster, int firstTile, int firstMask, const RowEnds& ends)
{
    constexpr unsigned clusterField = mostSlots / clusterSize - 1, field = (1U << 10) - 1;
    return Row{firstTile,           firstMask,           cluster & clusterField,
               ends.masked & field, ends.withLj & field, ends.chargeOnly & field,
               ends.ljOnly & field};
}

/// The search writes the outer list. Pruning copies each row's near entries to the same place in the inner list,
/// which the force kernel reads. It keeps all masked entries, so one array of masks serves both.
struct PairList {
    explicit PairList(Device& device)
        : outerRows(device, "outer rows"), innerRows(device, "inner rows"), outerEntries(device, "outer list"),
          innerEntries(device, "inner list"), masks(device, "pair masks")
    {
    }

    Buffer<Row> outerRows, innerRows;
    Buffer<Entry> outerEntries, innerEntries;
    Buffer<PairMask> masks;
};

} // namespace halite
