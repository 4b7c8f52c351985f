// The long-range electrostatics and dispersion. Each rank spreads and gathers its own atoms on a local grid.
#pragma once

#include "core/device/sort_scan.hpp"
#include "core/forces/force_provider.hpp"
#include "core/model/system.hpp"
#include "pme/interpolation.hpp"
#include "pme/mesh_solver.hpp"
#include "pme/slab_correction.hpp"

#include <optional>

namespace halite {

struct PmeOptions {
    bool reproducible = false;
    bool timesFfts = false; ///< whether a CPU's FFT plans are chosen by timing them
};

/// The mesh part of the Ewald sums for Coulomb and Lennard-Jones, in a stream of its own: smooth PME, or that of a
/// compact split. All ranks take part; there are no PME-only ranks.
class Pme final : public ForceProvider {
public:
    static void declareEnergies(const InteractionSettings& settings, ForceSums& sums);

    Pme(const Model& model, const Split& split, const MeshLayout& layout, const Routes& routes,
        const StepParameters& parameters, SumLayout& sums, PmeOptions options);

    Needs needs() const override
    {
        return {.ownStream = stream_.get(), .clock = parameters_.lambdasChange(), .isSlow = isSlow_};
    }
    void onRepartition(const RepartitionContext& context) override;
    void start(const ForceContext& context) override;
    void keepUp(const ForceContext& context) override;
    void finish(const ForceContext& context) override;
    void prepareNextStep() override { clearMesh(); }
    const Buffer<Vec3>* forces() const override { return &forces_; }
    /// Whether a charged atom has reached the edge of its rank's local grid. Waits for the stream.
    bool marginWasExceeded() override;

    // This rank's messages in one step.
    Traffic localGridTraffic() const { return double(weightyFields_) * mesh_.localGridTraffic(); }
    Traffic transposeTraffic() const { return double(weightyFields_) * mesh_.transposeTraffic(); }

private:
    /// A "field" is one quantity that is spread: the charges, or one DispersionTerm, in each end state if they are
    /// perturbed. The fields take turns on the mesh.
    struct Field {
        MeshSolver solver;
        bool hasCharges;
        std::optional<EndState> state;
        SumSlot<TermSums<1>> sums;
        float largestCharge;
        Buffer<float> chargeByMoltypeAtom;
        Buffer<MeshAtom> atoms; ///< by brick
    };

    void planLocalGrid();
    void sortAtoms(const AtomSet& home);
    void clearMesh();
    /// Takes in one round of messages, and works until it has sent the next.
    void proceed(const ForceContext& context);
    /// Gathers the present field, and spreads the next.
    void finishField(const ForceContext& context);
    void addField(const MeshInteraction& interaction, std::optional<EndState> state, SumLayout& sums,
                  const std::vector<float>& chargeByMoltypeAtom);
    MeshInBox meshInBox(Launch& launch) const;
    Interpolation interpolation(Launch& launch, const Field& field, const Buffer<Vec3>& positions);
    void spread(const Field& field, const Buffer<Vec3>& positions);
    void gather(const Field& field, const Buffer<Vec3>& positions);

    Communicator ranks_;
    std::unique_ptr<Stream> stream_;
    const StepParameters& parameters_;
    MeshLayout layout_;
    AnyWindow window_;
    /// The first fields are those with a weight. The others serve dH/dl alone, and only steps that report need them.
    std::size_t weightyFields_ = 0;
    std::size_t fieldsDue_ = 0, fieldsDone_ = 0; ///< in this step
    bool reproducible_, isSlow_, meshIsClear_ = false;
    Bricks bricks_{};
    std::vector<Field> fields_;
    std::optional<SlabCorrection> slab_;
    Buffer<int> brickStarts_;
    Buffer<Vec3> forces_;
    Buffer<int> atomsOutside_; ///< how often an atom was outside the local grid
    CpuInterpolator cpuInterpolator_;
    SpectralMesh mesh_;
    Sorter sorter_;
};

} // namespace halite
