// The files of a run. Only the root has them.
#pragma once

#include "app/energy_terms.hpp"
#include "app/options.hpp"
#include "io/output/trajectory.hpp"
#include "md/simulation.hpp"

namespace halite {

/// What is written at a step. Every rank works this out alike.
struct Due {
    bool log = false, energies = false, compressedFrame = false, structure = false;
    bool positions = false, velocities = false, forces = false; ///< in the full trajectory

    static Due at(std::int64_t step, const Settings& settings, bool withStructure);

    StepRequest request() const
    {
        return {log || energies, positions || compressedFrame || structure, velocities || structure, forces};
    }
    bool any() const { return log || energies || compressedFrame || structure || positions || velocities || forces; }
};

class RunFiles {
public:
    /// Backs up what is in the way, and opens all that the run will write to as it goes. `model` must outlive this.
    RunFiles(const Options& options, const Model& model, std::vector<int> compressedAtoms);

    void log(std::string_view text);
    /// For every step that has observables or anything due.
    void record(const StepResult& result, const Due& due);
    void logAverages();
    void writeJson(std::string_view text) const;

private:
    static std::filesystem::path cleared(const std::filesystem::path& path);
    void logValues(std::span<const double> values);
    void writeFrames(const StepResult& result, const Due& due);

    OutputPaths paths_;
    const Model& model_;
    std::vector<int> compressedAtoms_;
    EnergyTerms terms_;
    TermValues sums_; ///< over all samples
    std::int64_t samples_ = 0;
    OutputFile log_;
    EdrWriter energies_;
    std::unique_ptr<TrajectoryWriter> compressed_, full_;
};

} // namespace halite
