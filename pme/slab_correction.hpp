// ewald-geometry = 3dc, which takes out the pull between a slab and its images along z.
#pragma once

#include "core/forces/force_provider.hpp"
#include "pme/interpolation.hpp"
#include "pme/transpose.hpp"

#include <optional>

namespace halite {

/// It needs the moments of the whole system. They travel beside the mesh, and so add no round of waiting.
class SlabCorrection {
public:
    /// All is for all ranks together.
    SlabCorrection(double coulombFactor, const MeshLayout& layout, const Routes& routes, Stream& stream);

    /// With the window.
    void sendMoments(const Buffer<MeshAtom>& atoms, const Buffer<Vec3>& positions);
    /// Before the FFT, whose messages then tell each rank that its moments have been read.
    void sendSum();
    /// As in GROMACS, it adds no virial.
    void addForces(const Buffer<MeshAtom>& atoms, const ForceContext& context, Buffer<Vec3>& forces,
                   SumTarget<TermSums<1>> sums);

private:
    double coulombFactor_;
    Stream* stream_;
    Buffer<SlabMoments> moments_, sum_;
    std::optional<Transpose<SlabMoments>> toSlabs_, fromSlabs_; ///< with several ranks
};

} // namespace halite
