// ewald-geometry = 3dc, which takes out the pull between a slab and its images along z.
#pragma once

#include "comm/communicator.hpp"
#include "core/energies.hpp"
#include "pme/interpolation.hpp"

namespace halite {

class SlabCorrection {
public:
    SlabCorrection(double coulombFactor, Communicator ranks, Stream& stream);

    /// With several ranks, this holds the host for a sum over them. As in GROMACS, it adds no virial.
    void addForces(const Buffer<MeshAtom>& atoms, const Buffer<Vec3>& positions, const Box& box, Buffer<Vec3>& forces,
                   Buffer<ForceSums>* sums);

private:
    double coulombFactor_;
    Communicator ranks_;
    Stream* stream_;
    Buffer<SlabMoments> moments_;
};

} // namespace halite
