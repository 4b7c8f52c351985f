// The atoms that a rank works on.
#pragma once

#include "core/box.hpp"
#include "core/buffer.hpp"
#include "core/range.hpp"
#include "core/topology.hpp"
#include "core/vec.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace halite {

/// What travels with an atom. Everything else about it is looked up by its kind.
struct alignas(8) AtomIdentity {
    int id;                          ///< its place in the input; negative for padding
    std::uint32_t kind : 24;         ///< its place among the atoms of all molecule types, taken in order
    std::uint32_t couplingClass : 8; ///< atoms of one class share their temperature group and their centre of mass
};
inline constexpr int mostAtomKinds = 1 << 24, mostCouplingClasses = 1 << 8;

/// A table with value(moleculeType, atomInMolecule) for each kind of atom.
template<class Value>
auto tabulateKinds(const Topology& topology, const Value& value)
{
    std::vector<decltype(value(topology.moleculeTypes.front(), 0))> table;
    for (const MoleculeType& type : topology.moleculeTypes)
        for (int atom = 0; atom < int(type.atoms.size()); atom++) table.push_back(value(type, atom));
    return table;
}

/// Local work needs a rank's own (home) atoms alone. Non-local work needs the halo too.
enum class Locality : std::uint8_t { local, nonLocal };
inline constexpr std::array localities{Locality::local, Locality::nonLocal};

template<class T>
struct PerLocality {
    T local, nonLocal;

    T& operator[](Locality locality) { return locality == Locality::local ? local : nonLocal; }
    const T& operator[](Locality locality) const { return locality == Locality::local ? local : nonLocal; }
};

/// The home atoms or the halo, in the order that the domain keeps them in.
struct AtomSet {
    const Buffer<Vec3>& positions;
    const Buffer<AtomIdentity>& identities;
    Bounds bounds; ///< they hold at the search

    int count() const { return positions.count(); }
};

/// What a search starts from.
struct DomainAtoms {
    PerLocality<AtomSet> sets;
    Box box;
    /// 1 along a box vector that the domain spans whole. Along the others, the halo holds the periodic images.
    Int3 periodic;
};

/// Home and halo atoms in the order of the pair kernel, with padding. An index into them is called a slot.
struct SlottedAtoms {
    explicit SlottedAtoms(Device& device)
        : xq(device, "x+q"), forces(device, "slot forces"), identities(device, "slot identities")
    {
    }

    Buffer<Float4> xq; ///< the charge is scaled so that the product of two includes the Coulomb constant
    Buffer<Float4> forces;
    Buffer<AtomIdentity> identities;
    PerLocality<Range> slots; ///< of the home atoms, and after them of the halo

    /// The slots that a locality's work may touch.
    Range reach(Locality locality) const { return {0, slots[locality].end}; }
};

} // namespace halite
