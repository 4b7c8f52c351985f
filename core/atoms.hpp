// The atoms that a rank works on.
#pragma once

#include "core/atomic.hpp"
#include "core/box.hpp"
#include "core/launch.hpp"
#include "core/range.hpp"
#include "core/topology.hpp"
#include "core/vec.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace halite {

/// What travels with an atom. Everything else about it is looked up by its kind.
struct alignas(8) AtomIdentity {
    int id;                      ///< its place in the input; negative for padding
    std::uint32_t kind : 24;     ///< its place among the atoms of all molecule types, taken in order
    std::uint32_t atomClass : 8; ///< its place among the AtomClasses that have atoms
};
inline constexpr int mostAtomKinds = 1 << 24, mostAtomClasses = 1 << 8;

/// The index groups that an atom is in.
struct AtomClass {
    int temperatureGroup = 0, comGroup = 0, freezeGroup = 0, energyGroup = 0;

    auto operator<=>(const AtomClass&) const = default;
};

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

/// A force in units of 2^-24 kJ/mol/nm, in two's complement. Such sums are the same in any order.
struct FixedForce {
    static constexpr float perUnit = 0x1p24F, largest = 0x1p30F;

    Vector3<unsigned long long> units;

    HALITE_INLINE Vec3 value() const { return (1 / perUnit) * units.as<long long>().as<float>(); }
};

/// How any work adds to the slots' forces.
struct ForceAdder {
    std::span<Float4> floats;
    std::span<FixedForce> fixed; ///< empty unless the run is to be reproducible

    HALITE_INLINE void operator()(int slot, const Vec3& force) const
    {
        // A force that is beyond all reason, or not finite, must stay so for the update to report it.
        if (fixed.empty() || !(norm2(force) < FixedForce::largest * FixedForce::largest)) {
            atomic::add(floats[slot], force);
            return;
        }
        HALITE_UNROLL
        for (int d = 0; d < 3; d++) atomic::add(fixed[slot].units[d], std::llrint(FixedForce::perUnit * force[d]));
    }
};

/// Home and halo atoms in the order of the pair kernel, with padding. An index into them is called a slot.
struct SlottedAtoms {
    explicit SlottedAtoms(Device& device)
        : xq(device, "x+q"), forces(device, "slot forces"), fixedForces(device, "fixed-point slot forces"),
          identities(device, "slot identities")
    {
    }

    Buffer<Float4> xq; ///< the charge is scaled so that the product of two includes the Coulomb constant
    Buffer<Float4> forces;
    Buffer<FixedForce> fixedForces; ///< a further part of them; empty unless the run is to be reproducible
    Buffer<AtomIdentity> identities;
    PerLocality<Range> slots; ///< of the home atoms, and after them of the halo

    /// The slots that a locality's work may touch.
    Range reach(Locality locality) const { return {0, slots[locality].end}; }

    ForceAdder adder(Launch& launch, Range part)
    {
        return {launch.accumulate(forces, part),
                launch.accumulate(fixedForces, fixedForces.size() > 0 ? part : Range{})};
    }
};

} // namespace halite
