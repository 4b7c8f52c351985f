// Home and halo atoms in the order of the pair kernel, with padding, and the forces on them.
#pragma once

#include "core/device/atomic.hpp"
#include "core/forces/atoms.hpp"

#include <omp.h>

namespace halite {

/// A force in units of 2^-24 kJ/mol/nm, in two's complement. Such sums are the same in any order.
struct FixedForce {
    static constexpr float perUnit = 0x1p24F, largest = 0x1p30F;

    Vector3<unsigned long long> units;

    HALITE_INLINE Vec3 value() const { return (1 / perUnit) * units.as<long long>().as<float>(); }
};

/// Adds to the slots' forces: atomically on a GPU, and in the calling thread's own copy on a CPU.
struct ForceAdder {
    std::span<Float4> floats;
    std::span<FixedForce> fixed;
    bool isFixed;
    std::size_t threadStride; ///< between the CPU threads' copies of the forces; 0 on a GPU

    /// The adder for the calling thread. Kernels must add through the result.
    HALITE_INLINE ForceAdder forThisThread() const
    {
#ifndef __CUDA_ARCH__
        if (threadStride > 0)
            return {floats.subspan(omp_get_thread_num() * threadStride), fixed, isFixed, threadStride};
#endif
        return *this;
    }

    HALITE_INLINE void operator()(int slot, const Vec3& force) const
    {
#ifndef __CUDA_ARCH__
        if (threadStride > 0) {
            floats[slot] = makeFloat4(floats[slot].xyz() + force, 0);
            return;
        }
#endif
        if (isFixed) [[unlikely]]
            addFixed(slot, force);
        else
            atomic::add(floats[slot], force);
    }

    HALITE_INLINE void addFixed(int slot, const Vec3& force) const
    {
        // A huge or non-finite force goes to the floats, so that the update still sees and reports it.
        if (!(norm2(force) < FixedForce::largest * FixedForce::largest)) {
            atomic::add(floats[slot], force);
            return;
        }
        HALITE_UNROLL
        for (int d = 0; d < 3; d++) atomic::add(fixed[slot].units[d], std::llrint(FixedForce::perUnit * force[d]));
    }
};

/// A rank's atoms in the pair kernel's order, like GROMACS's nbnxm atom data. A "slot" is an index into these buffers.
struct SlottedAtoms {
    explicit SlottedAtoms(Device& device)
        : xq(device, "x+q"), forces(device, "slot forces"), fixedForces(device, "fixed-point slot forces"),
          identities(device, "slot identities")
    {
    }

    Buffer<Float4> xq;              ///< the charge is scaled so that the product of two includes the Coulomb constant
    Buffer<Float4> forces;          ///< on a CPU, one copy of all slots for each thread
    Buffer<FixedForce> fixedForces; ///< added to `forces`; used only on a GPU in a reproducible run
    Buffer<AtomIdentity> identities;
    PerLocality<Range> slots; ///< of the home atoms, and after them of the halo

    /// The slots that a locality's work may touch.
    Range reach(Locality locality) const { return {0, slots[locality].end}; }
    /// The part of `fixedForces` for some slots; empty if that buffer is not in use.
    Range fixedPart(Range part) const { return fixedForces.size() > 0 ? part : Range{}; }

    ForceAdder adder(Launch& launch, Range part)
    {
        return {launch.accumulate(forces, part), launch.accumulate(fixedForces, fixedPart(part)),
                fixedForces.size() > 0, forces.device().isCpu() ? xq.size() : 0};
    }
};

} // namespace halite
