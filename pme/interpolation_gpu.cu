#include "pme/interpolation.hpp"

#include "core/device/for_each.hpp"
#include "core/device/simt.hpp"

namespace halite {
namespace {

constexpr int side = Bricks::tileSide, tileRows = side * side;

struct TileSpace {
    std::array<int, std::size_t(tileRows) * side> points;
    std::array<int, tileRows> rowStarts; ///< on the mesh
};

/// One block's part of the mesh. It has a thread for each row.
template<int order>
class Tile {
public:
    /// The block must synchronise before forEachPoint().
    HALITE_INLINE Tile(const Interpolation& in, simt::Thread thread, std::array<int, tileRows>& rowStarts)
        : points_(in.mesh.fixed.points), origin_(in.bricks.tileOrigin(thread.block)), thread_(thread),
          rowStarts_(rowStarts)
    {
        rowStarts[thread.index] = in.mesh.fixed.index(wrapped(origin_.x + thread.index / side, points_.x),
                                                      wrapped(origin_.y + thread.index % side, points_.y), 0);
    }

    /// Where a stencil starts in the tile, or -1 if its atom has drifted out of the margin.
    HALITE_INLINE int startOf(const Stencil<order>& stencil) const
    {
        Int3 p = stencil.corner() - origin_;
        HALITE_UNROLL
        for (int d = 0; d < 3; d++) p[d] += p[d] < 0 ? points_[d] : p[d] >= points_[d] ? -points_[d] : 0;
        const bool inside = p.x + order <= side && p.y + order <= side && p.z + order <= side;
        return inside ? offset(p.x, p.y, p.z) : -1;
    }

    static HALITE_INLINE int offset(int i, int j, int k) { return (i * side + j) * side + k; }

    /// Calls use(index in the tile, index on the mesh) for this thread's points.
    template<class Use>
    HALITE_INLINE void forEachPoint(const Use& use) const
    {
        const int z = wrapped(origin_.z + thread_.index % side, points_.z);
        HALITE_UNROLL
        for (int turn = 0; turn < side; turn++) {
            use(turn * tileRows + thread_.index, rowStarts_[turn * side + thread_.index / side] + z);
        }
    }

private:
    Int3 points_, origin_;
    simt::Thread thread_;
    const std::array<int, tileRows>& rowStarts_;
};

/// The tile is summed in fixed point, since shared memory has atomics for integers alone.
template<int order>
struct SpreadKernel {
    static constexpr int threads = tileRows, blocksPerMultiprocessor = 4;
    using Shared = TileSpace;

    Interpolation in;
    std::span<float> charges;
    bool staysFixed; ///< whether the mesh is summed in fixed point too, to be converted afterwards

    HALITE_INLINE void addToMesh(int point, int units) const
    {
        if (staysFixed)
            atomic::add(reinterpret_cast<int&>(charges[point]), units);
        else
            atomic::add(charges[point], float(units) * in.fixedUnit());
    }

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        const Range atoms{in.brickStarts[thread.block], in.brickStarts[thread.block + 1]};
        if (atoms.empty()) return;
        const Tile<order> tile(in, thread, shared.rowStarts);
        for (int point = thread.index; point < tileRows * side; point += threads) shared.points[point] = 0;
        simt::syncBlock();

        const float perUnit = 1 / in.fixedUnit();
        for (int k = atoms.begin + thread.index; k < atoms.end; k += threads) {
            const MeshAtom atom = loadConstant(in.atoms[k]);
            const Stencil<order> stencil(in.mesh.geometry(), in.positions[atom.atom]);
            if (const int start = tile.startOf(stencil); start >= 0)
                stencil.spread(atom.charge * perUnit, [&](int x, int y, int z, float share) {
                    atomic::add(shared.points[start + Tile<order>::offset(x, y, z)], nearestInt(share));
                });
            else
                stencil.spread(atom.charge * perUnit, [&](int x, int y, int z, float share) {
                    addToMesh(stencil.meshIndex(in.mesh.fixed, x, y, z), nearestInt(share));
                });
        }
        simt::syncBlock();
        tile.forEachPoint([&](int inTile, int onMesh) {
            if (const int sum = shared.points[inTile]; sum != 0) addToMesh(onMesh, sum);
        });
    }
};

struct FromFixedPoint {
    float unit;
    std::span<float> charges;

    HALITE_INLINE void operator()(int point) const
    {
        charges[point] = unit * float(std::bit_cast<int>(charges[point]));
    }
};

/// Neighbouring threads have atoms of one brick, so the cache does what a tile would, and sooner.
template<int order>
struct Gather {
    Interpolation in;
    std::span<const float> potential;
    std::span<Vec3> forces;

    HALITE_INLINE void operator()(int k) const
    {
        const MeshAtom atom = loadConstant(in.atoms[k]);
        const MeshGeometry mesh = in.mesh.geometry();
        const Stencil<order> stencil(mesh, in.positions[atom.atom]);
        in.store(forces, atom, stencil, stencil.gather(mesh, atom.charge, potential));
    }
};

} // namespace

void spreadOnGpu(const Launch& launch, const Interpolation& in, std::span<float> charges, bool reproducibly)
{
    withOrder(in.order, [&]<int order>() {
        simt::launchBlocks(launch, in.bricks.count(), SpreadKernel<order>{in, charges, reproducibly});
    });
    if (reproducibly) forEach(launch, {0, int(charges.size())}, FromFixedPoint{in.fixedUnit(), charges});
}

void gatherOnGpu(const Launch& launch, const Interpolation& in, std::span<const float> potential,
                 std::span<Vec3> forces)
{
    withOrder(in.order, [&]<int order>() {
        forEach(launch, Range{0, int(in.atoms.size())}, Gather<order>{in, potential, forces});
    });
}

} // namespace halite
