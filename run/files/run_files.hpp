// The files of a run. Only the root has them.
#pragma once

#include "io/output/trajectory.hpp"
#include "md/simulation.hpp"
#include "run/files/method_lines.hpp"
#include "run/files/output_claim.hpp"
#include "run/files/run_log.hpp"

#include <chrono>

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

/// One thread at a time may use it.
class RunFiles {
public:
    /// Opens all that the run will write to as it goes. `model` must outlive this.
    RunFiles(const Start& start, const Model& model, const Methods& methods, std::vector<int> compressedAtoms);
    RunFiles(const RunFiles&) = delete;
    RunFiles& operator=(const RunFiles&) = delete;
    /// After an error too, it puts back the outputs that have been removed or replaced.
    ~RunFiles();

    /// Opens this job's part of the log, and tells the notes on its start.
    void introduce(std::string_view header, bool isVerbose);
    RunLog& log() { return log_; }
    /// For every step that has observables or anything due.
    void record(const StepResult& result, const Due& due);
    /// Adds to the methods' outputs.
    void record(const LinesByOutput& lines);
    /// Makes the molecules whole first.
    void writeStructure(const std::filesystem::path& path, const Box& box, std::vector<Vec3> positions,
                        std::span<const Vec3> velocities);
    /// Ends the job. It first brings every other output to the disk and checks it, so that the summary never tells of
    /// a run whose files are not whole. Only the log can be written after this.
    void writeJson(std::string_view text);

    /// Brings all that was written to the disk, for a checkpoint. Throws RunError if an output is not whole.
    OutputState mark();

    const OutputPaths& paths() const { return paths_; }

private:
    EdrWriter openEnergies(const Start& start);
    void openMethodOutputs(const Methods& methods);
    void resumeAverages(const Checkpoint& checkpoint);
    void writeFrames(const StepResult& result, const Due& due);
    /// Backs up a file that is in the way, and says so.
    std::filesystem::path cleared(const std::filesystem::path& path);
    /// Calls use(file) for each output that grows, the log first.
    void forEachOutput(const auto& use);
    /// Puts back the outputs that another program has removed or replaced. Throws RunError if one was changed in place.
    void restoreOutputs();

    RunFolder folder_;
    OutputPaths paths_;
    std::vector<std::string> notes_;
    JobChain chain_;
    const Model& model_;
    std::vector<int> compressedAtoms_;
    EnergyTerms terms_;
    OutputClaim claim_;
    RunLog log_;
    EdrWriter energies_;
    std::unique_ptr<TrajectoryWriter> compressed_, full_;
    std::map<std::string, OutputFile> methodOutputs_; ///< by MethodOutput::name
    std::chrono::steady_clock::time_point lastRestored_ = std::chrono::steady_clock::now();
};

} // namespace halite
