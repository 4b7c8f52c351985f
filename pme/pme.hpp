// The long-range electrostatics and dispersion. Each rank spreads and gathers its own atoms on a window of the mesh.
#pragma once

#include "core/forces/atoms.hpp"
#include "core/forces/energies.hpp"
#include "core/device/sort_scan.hpp"
#include "core/model/system.hpp"
#include "pme/interpolation.hpp"
#include "pme/slab_correction.hpp"
#include "pme/spectral_mesh.hpp"

#include <optional>

namespace halite {

struct PmeOptions {
    bool reproducible = false;
    bool timesFfts = false;
};

class Pme {
public:
    Pme(const Model& model, const MeshLayout& layout, const Routes& routes, Stream& stream, PmeOptions options);

    /// Whether no charged atom has left its window since the last call. Collective; it waits for the stream.
    bool windowsHeld();
    /// Before sortAtoms(), if the domains, the margin in nm or the box may have changed. Collective.
    void cover(const std::vector<Region>& regions, double margin, const Box& box);
    /// After each search, when the home atoms have a new order.
    void sortAtoms(const AtomSet& home, const Box& box);

    /// Returns without waiting for the device or for other ranks.
    void start(const Buffer<Vec3>& positions, const Box& box);
    /// For a CPU, between pieces of other work: goes on as far as the messages that have come allow.
    void keepUp(const Buffer<Vec3>& positions, const Box& box, Buffer<ForceSums>* sums);
    /// This holds the host for any messages that come by MPI, and a CPU for all.
    void finish(const Buffer<Vec3>& positions, const Box& box, Buffer<ForceSums>* sums);

    /// Does now what the next start() would do first.
    void clearMesh();

    /// On the home atoms.
    const Buffer<Vec3>& forces() const { return forces_; }

    // Of a step.
    Traffic windowTraffic() const { return double(fields_.size()) * mesh_.windowTraffic(); }
    Traffic transposeTraffic() const { return double(fields_.size()) * mesh_.transposeTraffic(); }

private:
    /// The charges, or one term of the dispersion. They take turns on the mesh.
    struct Field {
        EnergyKind energy;
        double beta, weight;
        float largestCharge;
        Buffer<float> chargeByKind;
        Buffer<MeshAtom> atoms; ///< by brick
        /// A CPU keeps the factor of each wave for as long as the box stays that of `gainsBox`.
        Buffer<float> gains;
        Box gainsBox{};
    };

    void planWindow();
    /// Takes in one round of messages, and works until it has sent the next.
    void proceed(const Buffer<Vec3>& positions, const Box& box, Buffer<ForceSums>* sums);
    void addField(EnergyKind energy, double beta, double weight, const std::vector<float>& chargeByKind);
    Interpolation interpolation(Launch& launch, const Field& field, const Buffer<Vec3>& positions, const Box& box);
    void spread(const Field& field, const Buffer<Vec3>& positions, const Box& box);
    MeshGeometry geometry(const Box& box) const
    {
        return meshGeometry(layout_.points, layout_.windows[ranks_.rank()], box);
    }
    void solve(Field& field, const Box& box, Buffer<ForceSums>* sums);
    void gather(const Field& field, const Buffer<Vec3>& positions, const Box& box);

    Communicator ranks_;
    Stream* stream_;
    MeshLayout layout_;
    std::size_t fieldsDone_ = 0; ///< since start()
    bool reproducible_, meshIsClear_ = false;
    Bricks bricks_{};
    std::vector<Field> fields_;
    std::optional<SlabCorrection> slab_;
    Buffer<float> splineCorrection_; ///< 1 / |b(m)|^2 for x, then y, then z
    Buffer<int> brickStarts_;
    Buffer<Vec3> forces_;
    Buffer<int> strays_; ///< how often an atom was outside the window
    CpuSpreader cpuSpreader_;
    SpectralMesh mesh_;
    Sorter sorter_;
};

} // namespace halite
