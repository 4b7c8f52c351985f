// A hash table from an atom's id to where a rank has it, which may be in several periodic images.
#pragma once

#include "core/forces/atoms.hpp"

namespace halite {

/// A kernel's read-only view of an IdTable.
struct IdLookup {
    std::span<const int> places; ///< one more than an atom's index, or 0 if free; their number is a power of two
    Joined<const AtomIdentity> identities;

    HALITE_INLINE unsigned firstPlace(int id) const
    {
        const unsigned mixed = unsigned(id) * 0x9e3779b1U;
        return (mixed ^ mixed >> 15) & unsigned(places.size() - 1);
    }
    HALITE_INLINE unsigned nextPlace(unsigned place) const { return (place + 1) & unsigned(places.size() - 1); }

    /// The lowest index that has this id and that accepts(index), or -1.
    template<class Accepts>
    HALITE_INLINE int find(int id, const Accepts& accepts) const
    {
        int lowest = -1;
        for (unsigned place = firstPlace(id); places[place] != 0; place = nextPlace(place))
            if (const int index = places[place] - 1;
                identities[index].id == id && (lowest < 0 || index < lowest) && accepts(index))
                lowest = index;
        return lowest;
    }

    HALITE_INLINE int find(int id) const
    {
        return find(id, [](int /*index*/) { return true; });
    }
};

/// The global-to-local atom lookup, like GROMACS's ga2la.
class IdTable {
public:
    /// The table holds only atoms for which `isWanted`, indexed by moltype atom, is not 0.
    IdTable(Stream& stream, const std::vector<std::uint8_t>& isWanted);

    /// The indices of `second`, if given, follow those of `first`. Both buffers must last until the next fill.
    void fill(const Buffer<AtomIdentity>& first, const Buffer<AtomIdentity>* second = nullptr);
    IdLookup lookup(Launch& launch) const;

private:
    Stream* stream_;
    Buffer<std::uint8_t> isWanted_;
    Buffer<int> places_;
    const Buffer<AtomIdentity>*first_ = nullptr, *second_ = nullptr;
};

} // namespace halite
