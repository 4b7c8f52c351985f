// The long-range electrostatics. Each rank spreads and gathers its own atoms. The ranks' meshes are summed, and
// every rank then solves the whole mesh, which spares a second round of messages.
#pragma once

#include "comm/communicator.hpp"
#include "core/atoms.hpp"
#include "core/energies.hpp"
#include "core/sort_scan.hpp"
#include "core/system.hpp"
#include "pme/fft.hpp"
#include "pme/interpolation.hpp"

namespace halite {

class Pme {
public:
    Pme(const Model& model, const Int3& points, const Communicator& ranks, Stream& stream);

    /// After each search, when the home atoms have a new order.
    void sortAtoms(const AtomSet& home, const Box& box);

    /// Returns without waiting for the device or for other ranks.
    void spread(const Buffer<Vec3>& positions, const Box& box);
    /// With several ranks, this holds the host until their meshes are summed. Only the root adds to `sums`.
    void solveAndGather(const Buffer<Vec3>& positions, const Box& box, Buffer<ForceSums>* sums);

    /// On the home atoms.
    const Buffer<Vec3>& forces() const { return forces_; }

private:
    Interpolation interpolation(Launch& launch, const Buffer<Vec3>& positions, const Box& box) const;
    void sumMeshes();
    void solve(const Box& box, Buffer<ForceSums>* sums);

    Communicator ranks_;
    Stream* stream_;
    Int3 points_;
    int order_;
    double beta_, coulombFactor_, netCharge_;
    float largestCharge_ = 1;
    Bricks bricks_;
    Buffer<float> chargeByKind_;
    Buffer<float> splineCorrection_; ///< 1 / |b(m)|^2 for x, then y, then z
    Buffer<MeshAtom> atoms_;
    Buffer<int> brickStarts_;
    Buffer<Vec3> forces_;
    Buffer<float> meshOnHost_;
    Event meshCopied_;
    Fft fft_;
    Sorter sorter_;
};

} // namespace halite
