// Which rank has which part of the PME mesh. Every part is made of whole rows along z.
#pragma once

#include "core/range.hpp"
#include "core/vec.hpp"

#include <vector>

namespace halite {

/// The rows that a rank spreads on and gathers from. It may run past the end of the mesh, and go on at its start.
struct MeshWindow {
    Int3 origin, size;
};

/// The window for atoms between two corners in fractional coordinates.
MeshWindow windowAround(const Vec3d& low, const Vec3d& high, const Int3& points, int order);

/// How many ranks it pays to share the FFT among.
int fftRanksFor(const Int3& points, int ranks, bool onGpu);

/// A rank that shares the FFT has a slab of planes along x, and in between the transforms one of the waves along y.
struct MeshLayout {
    Int3 points{};
    std::vector<MeshWindow> windows; ///< by rank
    int fftRanks = 1;

    int ranks() const { return int(windows.size()); }
    /// The ranks that have slabs are spread evenly, so that each is near the windows that feed it.
    Range slabOf(int rank, int axis) const;
};

/// One rank's side of a move of rows: for each other rank, in order, the rows that go there or come from there.
using RowsByPeer = std::vector<std::vector<int>>;
struct RowMove {
    RowsByPeer given, taken;
};

RowMove windowsToSlabs(const MeshLayout& layout, int rank);
RowMove planesToWaves(const MeshLayout& layout, int rank);

} // namespace halite
