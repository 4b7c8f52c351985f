// Spreading and gathering on a GPU. A thread block works on one brick's tile in shared memory, and a thread on one
// atom.
#include "pme/interpolation.hpp"

#include "core/device/for_each.hpp"
#include "core/device/simt.hpp"

#include <utility>

namespace halite {
namespace {

constexpr int side = Bricks::tileSide, tileRows = side * side, threadsPerTile = tileRows;
/// With rows of an odd length, stencils start in all banks of the shared memory alike.
constexpr int rowPitch = side + 1, banks = 32;

template<class Value>
struct TileSpace {
    std::array<Value, std::size_t(tileRows) * rowPitch> points;
    std::array<int, tileRows> rowStarts; ///< on the mesh
};

/// One block's part of the mesh. It has a thread for each row.
template<class Value, int order>
class Tile {
public:
    HALITE_INLINE Tile(const Interpolation& in, int brick, simt::Thread thread, TileSpace<Value>& space)
        : points_(in.mesh.fixed.points), origin_(in.bricks.tileOrigin(brick)), thread_(thread), space_(space)
    {
        space.rowStarts[thread.index] = in.mesh.fixed.index(wrapped(origin_.x + thread.index / side, points_.x),
                                                            wrapped(origin_.y + thread.index % side, points_.y), 0);
    }

    /// Where a stencil starts in the tile, or -1 if its atom has drifted out of the margin.
    HALITE_INLINE int startOf(const Int3& corner) const
    {
        Int3 p = corner - origin_;
        HALITE_UNROLL
        for (int d = 0; d < 3; d++) p[d] += p[d] < 0 ? points_[d] : p[d] >= points_[d] ? -points_[d] : 0;
        const bool inside = p.x + order <= side && p.y + order <= side && p.z + order <= side;
        return inside ? offset(p.x, p.y, p.z) : -1;
    }

    HALITE_INLINE Value& at(int start, int i, int j, int k) const { return space_.points[start + offset(i, j, k)]; }

    /// Waits for the block, and calls use(point of the tile, its index on the mesh) for this thread's points.
    template<class Use>
    HALITE_INLINE void forEachPoint(const Use& use) const
    {
        const int z = thread_.index % side, zOnMesh = wrapped(origin_.z + z, points_.z);
        simt::syncBlock();
        HALITE_UNROLL
        for (int turn = 0; turn < side; turn++) {
            const int row = turn * side + thread_.index / side;
            use(space_.points[row * rowPitch + z], space_.rowStarts[row] + zOnMesh);
        }
    }

private:
    static HALITE_INLINE int offset(int i, int j, int k) { return (i * side + j) * rowPitch + k; }

    Int3 points_, origin_;
    simt::Thread thread_;
    TileSpace<Value>& space_;
};

struct PlacedAtom {
    Vec3 place; ///< on the local grid
    MeshAtom atom;
};

/// The atom at `index` of the sorted ones; one with no charge if that is not before `end`.
HALITE_INLINE PlacedAtom placedAtom(const Interpolation& in, int index, int end)
{
    if (index >= end) return {};
    const MeshAtom atom = loadConstant(in.atoms[index]);
    return {in.mesh.geometry().placeOf(in.positions[atom.atom]), atom};
}

/// Adds to the mesh, which is summed in floating point or, to be converted afterwards, in fixed point.
struct MeshAdder {
    std::span<float> charges;
    float unit;
    bool staysFixed;

    HALITE_INLINE void operator()(int point, int units) const
    {
        if (staysFixed)
            atomic::add(reinterpret_cast<int&>(charges[point]), units);
        else
            atomic::add(charges[point], float(units) * unit);
    }
};

/// The tile is summed in fixed point, since shared memory has atomics for integers alone.
template<class Window>
struct SpreadOnTile {
    static constexpr int threads = threadsPerTile, blocksPerMultiprocessor = 4;
    using OwnTile = Tile<int, Window::order>;

    struct Shared {
        TileSpace<int> tile;
        std::array<int, banks> atomsByBank;
        std::array<Float4, threads> dealt;
    };

    Interpolation in;
    Window window;
    MeshAdder addToMesh;
    int blocksPerBrick; ///< they share its atoms

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        const int brick = thread.block / blocksPerBrick;
        const Range ofBrick{in.brickStarts[brick], in.brickStarts[brick + 1]};
        const int share = divideUp(ofBrick.size(), blocksPerBrick);
        const int begin = ofBrick.begin + (thread.block - brick * blocksPerBrick) * share;
        const int end = std::min(begin + share, ofBrick.end);
        if (begin >= end) return;
        PlacedAtom next = placedAtom(in, begin + thread.index, end);
        const OwnTile tile(in, brick, thread, shared.tile);
        for (int point = thread.index; point < tileRows * rowPitch; point += threads) shared.tile.points[point] = 0;
        if (thread.index < banks) shared.atomsByBank[thread.index] = 0;
        for (int first = begin; first < end; first += threads) {
            const Float4 own = deal(next, std::min(end - first, int(threads)), tile, thread, shared);
            next = placedAtom(in, first + threads + thread.index, end);
            if (own.w != 0) spread(own.xyz(), own.w, tile);
        }
        tile.forEachPoint([&](int sum, int onMesh) {
            if (sum != 0) addToMesh(onMesh, sum);
        });
    }

    /// Two lanes whose stencils start in one bank collide at every point. So the `count` atoms that the first threads
    /// bring are sorted by that bank and dealt to the warps like cards. Returns the place and charge that this one
    /// gets.
    HALITE_INLINE Float4 deal(const PlacedAtom& brought, int count, const OwnTile& tile, simt::Thread thread,
                              Shared& shared) const
    {
        const int bank = tile.startOf(in.mesh.fixed.pointBelow(brought.place)) & (banks - 1);
        simt::syncBlock();
        const int rankInBank = thread.index < count ? atomic::add(shared.atomsByBank[bank], 1) : 0;
        simt::syncBlock();
        const int inBank = shared.atomsByBank[thread.lane()];
        const unsigned rank = simt::fromLane(simt::runningSum(inBank, thread.lane()) - inBank, bank) + rankInBank;
        const int warps = divideUp(count, simt::warpWidth);
        if (thread.index < count)
            shared.dealt[rank % warps * simt::warpWidth + rank / warps] =
                makeFloat4(brought.place, brought.atom.charge);
        simt::syncBlock();
        if (thread.index < banks) shared.atomsByBank[thread.index] = 0;
        if (thread.warp() >= warps || thread.lane() * warps + thread.warp() >= count) return {};
        return shared.dealt[thread.index];
    }

    HALITE_INLINE void spread(const Vec3& place, float charge, const OwnTile& tile) const
    {
        const Stencil<Window::order> stencil(in.mesh.fixed, window, place);
        if (const int start = tile.startOf(stencil.corner()); start >= 0)
            stencil.spread(charge / addToMesh.unit, [&](int x, int y, int z, float share) {
                atomic::add(tile.at(start, x, y, z), nearestSmallInt(share));
            });
        else
            stencil.spread(charge / addToMesh.unit, [&](int x, int y, int z, float share) {
                addToMesh(stencil.meshIndex(in.mesh.fixed, x, y, z), nearestSmallInt(share));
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

template<class Window>
struct GatherFromTile {
    static constexpr int threads = threadsPerTile, blocksPerMultiprocessor = 3;
    using Shared = TileSpace<float>;

    Interpolation in;
    Window window;
    std::span<const float> potential;
    std::span<Vec3> forces;

    HALITE_INLINE void operator()(simt::Thread thread, Shared& shared) const
    {
        const Range atoms{in.brickStarts[thread.block], in.brickStarts[thread.block + 1]};
        if (atoms.empty()) return;
        PlacedAtom next = placedAtom(in, atoms.begin + thread.index, atoms.end);
        const Tile<float, Window::order> tile(in, thread.block, thread, shared);
        tile.forEachPoint([&](float& value, int onMesh) { value = loadConstant(potential[onMesh]); });
        simt::syncBlock();
        for (int index = atoms.begin + thread.index; index < atoms.end; index += threads) {
            const PlacedAtom own = std::exchange(next, placedAtom(in, index + threads, atoms.end));
            const MeshGeometry mesh = in.mesh.geometry();
            const Stencil<Window::order> stencil(mesh, window, own.place);
            const int start = tile.startOf(stencil.corner());
            const auto inTile = [&](int x, int y, int z) { return tile.at(start, x, y, z); };
            in.store(forces, own.atom, stencil,
                     start >= 0 ? stencil.gather(mesh, own.atom.charge, inTile)
                                : stencil.gather(mesh, own.atom.charge, potential));
        }
    }
};

/// Neighbouring threads have atoms of one brick, so the cache does much of what a tile would.
template<class Window>
struct GatherFromMesh {
    using WithPrologue = void;

    Interpolation in;
    Window window;
    std::span<const float> potential;
    std::span<Vec3> forces;

    HALITE_INLINE void operator()(int index) const
    {
        const MeshAtom atom = loadConstant(in.atoms[index]);
        const MeshGeometry mesh = in.mesh.geometry();
        const Stencil<Window::order> stencil(mesh, window, mesh.placeOf(loadInPrologue(in.positions[atom.atom])));
        awaitEarlierKernels();
        in.store(forces, atom, stencil, stencil.gather(mesh, atom.charge, potential));
    }
};

} // namespace

void spreadOnGpu(const Launch& launch, const Interpolation& in, const AnyWindow& window, std::span<float> charges,
                 bool reproducibly)
{
    // A small mesh has too few bricks to fill a GPU, so several blocks share each, as long as they have enough atoms.
    constexpr int wantedBlocks = 128, fewestAtomsInBlock = 64;
    const int atoms = int(in.atoms.size()), bricks = in.bricks.count();
    const int blocksPerBrick =
        std::max(1, std::min(divideUp(wantedBlocks, bricks), atoms / bricks / fewestAtomsInBlock));
    const MeshAdder adder{charges, in.fixedUnit(), reproducibly};
    std::visit(
        [&]<class Window>(const Window& own) {
            simt::launchBlocks(launch, bricks * blocksPerBrick, SpreadOnTile<Window>{in, own, adder, blocksPerBrick});
        },
        window);
    if (reproducibly) forEach(launch, {0, int(charges.size())}, FromFixedPoint{in.fixedUnit(), charges});
}

void gatherOnGpu(const Launch& launch, const Interpolation& in, const AnyWindow& window,
                 std::span<const float> potential, std::span<Vec3> forces)
{
    constexpr int fewestAtomsForTiles = 100'000;
    const int atoms = int(in.atoms.size());
    std::visit(
        [&]<class Window>(const Window& own) {
            // To load a tile takes too long for a small system, and does not pay for four points each way.
            if (atoms < fewestAtomsForTiles || Window::order == 4)
                forEach(launch, {0, atoms}, GatherFromMesh<Window>{in, own, potential, forces});
            else
                simt::launchBlocks(launch, in.bricks.count(), GatherFromTile<Window>{in, own, potential, forces});
        },
        window);
}

} // namespace halite
