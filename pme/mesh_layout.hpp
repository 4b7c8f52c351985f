// Which rank has which part of the PME mesh. Every part is made of rows along z.
#pragma once

#include "core/base/box.hpp"
#include "core/base/range.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace halite {

/// The points that a rank spreads on and gathers from. It may run past the end of the mesh, and go on at its start.
struct MeshWindow {
    Int3 origin, size;

    bool operator==(const MeshWindow&) const = default;
};

/// What carries the mesh between ranks, and what transforms it.
enum class MeshHardware : std::uint8_t { cpus, gpusByMpi, gpusByPeerStores };

/// How many ranks it pays to share the FFT among.
int fftRanksFor(const Int3& points, int ranks, MeshHardware hardware);

/// A rank that shares the FFT has a slab of planes along x, and in between the transforms one of the waves along y.
struct MeshLayout {
    Int3 points{};
    int order = 4;
    double margin = 0;               ///< how far atoms may be outside their region, in nm
    std::vector<MeshWindow> windows; ///< by rank; they are all equally long in z
    int fftRanks = 1;

    int ranks() const { return int(windows.size()); }
    /// The ranks that have slabs are spread evenly, so that each is near the windows that feed it.
    Range slabOf(int rank, int axis) const;
    std::vector<MeshWindow> windowsFor(std::span<const Region> regions, const Box& box) const;
};

/// The points of a row from `first` on. They may run past its end, and go on at its start.
struct alignas(8) RowPart {
    int row, first = 0;
};

struct RowLengths {
    int given, taken;

    int moved() const { return std::min(given, taken); }
};

/// One rank's side of a move of rows: for each other rank, in order, the rows that go there or come from there.
using RowsByPeer = std::vector<std::vector<RowPart>>;
struct RowMove {
    RowMove(int ranks, RowLengths rowLengths) : given(ranks), taken(ranks), lengths(rowLengths) {}

    RowMove reversed() const;

    RowsByPeer given, taken;
    RowLengths lengths;
};

RowMove windowsToSlabs(const MeshLayout& layout, int rank);
RowMove planesToWaves(const MeshLayout& layout, int rank);

// A sum of one value from each rank goes the way of the mesh: to all that share the FFT, and back from the nearest.
RowMove valuesToSlabs(const MeshLayout& layout, int rank);
RowMove sumFromSlabs(const MeshLayout& layout, int rank);

} // namespace halite
