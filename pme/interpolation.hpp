// Spreading charges on the mesh, and gathering forces from it.
#pragma once

#include "core/device/atomic.hpp"
#include "core/device/launch.hpp"
#include "core/forces/step_parameters.hpp"
#include "pme/mesh.hpp"

namespace halite {

/// The local grid is cut into "bricks", small boxes of points, and a search sorts the atoms by brick. A GPU gives each
/// brick to a thread block, which works on a tile in shared memory: the brick, the stencils' overhang, and a margin
/// for drift until the next search.
struct Bricks {
    static constexpr int tileSide = 16, margin = 1;

    Int3 counts, size;

    /// Bricks for a GPU, as large as a tile allows.
    static Bricks tilesOf(const Int3& points, int order)
    {
        Bricks bricks{};
        for (int d = 0; d < 3; d++) {
            bricks.counts[d] = divideUp(points[d], tileSide - 2 * margin - (order - 1));
            bricks.size[d] = divideUp(points[d], bricks.counts[d]);
        }
        return bricks;
    }
    /// Bricks for a CPU: single rows along z, since its threads and caches want the atoms in the order of the mesh.
    static Bricks rowsOf(const Int3& points) { return {{points.x, points.y, 1}, {1, 1, points.z}}; }

    HALITE_INLINE int count() const { return counts.x * counts.y * counts.z; }
    HALITE_INLINE int brickOf(const Int3& point) const
    {
        return (point.x / size.x * counts.y + point.y / size.y) * counts.z + point.z / size.z;
    }
    /// The mesh point at which a brick's tile starts. It may be negative.
    HALITE_INLINE Int3 tileOrigin(int brick) const
    {
        const Int3 place{brick / (counts.y * counts.z), brick / counts.z % counts.y, brick % counts.z};
        return scaled(place, size) - Int3{margin, margin, margin};
    }
};

/// A home atom's index, and the charge or dispersion coefficient that it spreads.
struct alignas(8) MeshAtom {
    int atom;
    float charge;
};

/// The mesh in this step's box.
struct MeshInBox {
    MeshGeometry fixed; ///< without `toMesh`
    const BoxGeometry* box;

    HALITE_INLINE MeshGeometry geometry() const
    {
        MeshGeometry whole = fixed;
        whole.toMesh = box->toMesh;
        return whole;
    }
};

/// The factor on the forces of a mesh that holds one end state of a perturbed system.
struct StateWeight {
    const Lambdas* lambdas = nullptr; ///< null if the mesh is not perturbed
    EndState state{};

    static StateWeight of(Launch& launch, const StepParameters& parameters, std::optional<EndState> state)
    {
        return state ? StateWeight{parameters.lambdas(launch), *state} : StateWeight{};
    }

    HALITE_INLINE float operator()() const { return lambdas ? float(state.weight(*lambdas)) : 1; }
};

/// The arguments of the spread and gather kernels. The forces of gathering are indexed like the positions.
struct Interpolation {
    MeshInBox mesh;
    Bricks bricks;
    float largestCharge;
    std::span<const int> brickStarts;
    std::span<const MeshAtom> atoms; ///< by brick
    std::span<const Vec3> positions;
    bool addsForces;             ///< whether gathering adds to the forces, or sets them
    std::span<int> atomsOutside; ///< gathering counts the charged atoms outside the local grid
    StateWeight weight;

    /// The unit of the fixed-point sums on a GPU. A point can hold 256 times the largest charge, and an atom gives it
    /// under half of its own.
    HALITE_INLINE float fixedUnit() const { return largestCharge * 0x1p-23F; }

    template<int size>
    HALITE_INLINE void store(std::span<Vec3> forces, MeshAtom atom, const Stencil<size>& stencil, Vec3 force) const
    {
        if (weight.lambdas) force = weight() * force;
        forces[atom.atom] = addsForces ? forces[atom.atom] + force : force;
        if (atom.charge != 0 && !mesh.fixed.holds(stencil.corner(), size)) atomic::add(atomsOutside[0], 1);
    }
};

/// Spreading and gathering on a CPU. Each thread spreads a run of the atoms on a mesh of its own, of which it touches a
/// few planes.
class CpuInterpolator {
public:
    void spread(const Interpolation& in, const AnyWindow& window, std::span<float> charges);
    void gather(const Interpolation& in, const AnyWindow& window, std::span<const float> potential,
                std::span<Vec3> forces);

    struct OwnMesh {
        std::vector<std::vector<float>> planes; ///< empty until first touched, and zero between calls
        std::vector<std::uint8_t> isTouched;
    };

private:
    std::vector<OwnMesh> meshes_;
    std::vector<float> potential_; ///< a copy whose rows go on past their end
};

/// `charges` must be zero.
void spreadOnGpu(const Launch& launch, const Interpolation& in, const AnyWindow& window, std::span<float> charges,
                 bool reproducibly);
void gatherOnGpu(const Launch& launch, const Interpolation& in, const AnyWindow& window,
                 std::span<const float> potential, std::span<Vec3> forces);

} // namespace halite
