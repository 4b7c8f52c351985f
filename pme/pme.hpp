// The long-range electrostatics and dispersion. Each rank spreads and gathers its own atoms on a window of the mesh.
#pragma once

#include "core/device/sort_scan.hpp"
#include "core/forces/force_provider.hpp"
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

class Pme final : public ForceProvider {
public:
    static void declareEnergies(const InteractionSettings& settings, ForceSums& sums);

    Pme(const Model& model, const MeshLayout& layout, const Routes& routes, const StepParameters& parameters,
        SumLayout& sums, PmeOptions options);

    Needs needs() const override { return {.ownStream = stream_.get()}; }
    void onRepartition(const RepartitionContext& context) override;
    void start(const ForceContext& context) override;
    void keepUp(const ForceContext& context) override;
    void finish(const ForceContext& context) override;
    void prepareNextStep() override { clearMesh(); }
    const Buffer<Vec3>* forces() const override { return &forces_; }
    /// Whether a charged atom has reached the edge of its rank's window. It waits for the stream.
    bool marginWasExceeded() override;

    // Of a step.
    Traffic windowTraffic() const { return double(fields_.size()) * mesh_.windowTraffic(); }
    Traffic transposeTraffic() const { return double(fields_.size()) * mesh_.transposeTraffic(); }

private:
    /// The charges, or one term of the dispersion. They take turns on the mesh.
    struct Field {
        bool isDispersion;
        SumSlot<TermSums<1>> sums;
        double beta, weight;
        float largestCharge;
        Buffer<float> chargeByMoltypeAtom;
        Buffer<MeshAtom> atoms; ///< by brick
        /// A CPU keeps the factor of each wave for as long as the box stays that of `gainsBox`.
        Buffer<float> gains;
        Box gainsBox{};
    };

    void planWindow();
    void sortAtoms(const AtomSet& home);
    void clearMesh();
    /// Takes in one round of messages, and works until it has sent the next.
    void proceed(const ForceContext& context);
    void addField(bool isDispersion, SumSlot<TermSums<1>> sums, double beta, double weight,
                  const std::vector<float>& chargeByMoltypeAtom);
    MeshInBox meshInBox(Launch& launch) const;
    Interpolation interpolation(Launch& launch, const Field& field, const Buffer<Vec3>& positions);
    void spread(const Field& field, const Buffer<Vec3>& positions);
    void solve(Field& field, SumTarget<TermSums<1>> sums);
    void gather(const Field& field, const Buffer<Vec3>& positions);

    Communicator ranks_;
    std::unique_ptr<Stream> stream_;
    const StepParameters& parameters_;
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
