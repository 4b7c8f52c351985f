// The energy file, .edr.
#pragma once

#include "io/output/output_file.hpp"
#include "io/output/xdr_encoder.hpp"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace halite {

struct EnergyTerm {
    std::string name; ///< as `gmx energy` lists it, such as "Coulomb (SR)"
    std::string unit; ///< such as "kJ/mol"
};

/// A frame holds each term's latest value, and its sums over the samples since the frame before. From those,
/// `gmx energy` gets averages and fluctuations over every sample from the first frame on. It falls back on the
/// frames' own values if a later frame covers only one sample, as it does with mdrun's files.
///
/// Reals are double, which every reader accepts: a float resolves the energy of a million atoms to only 1 kJ/mol.
class EdrWriter {
public:
    EdrWriter(const std::filesystem::path& path, const std::vector<EnergyTerm>& terms, double timeStep);

    /// Takes a sample: one value for each term. Call it on every step whose energies were computed.
    void add(std::int64_t step, std::span<const double> values);
    /// Writes and flushes a frame. It follows the add() of the same step.
    void write(std::int64_t step, double time);

private:
    struct Statistics {
        double latest = 0;
        double sum = 0;
        double squaredDeviations = 0; ///< summed, about the mean
    };

    void encodeFrameHeader(std::int64_t step, double time, int summedSamples);

    OutputFile file_;
    XdrEncoder record_;
    double timeStep_;
    std::vector<Statistics> statistics_; ///< of each term, since the last frame
    int sampleCount_ = 0;
    std::int64_t latestStep_ = 0;
    std::optional<std::int64_t> firstCoveredStep_; ///< of the next frame; frames cover the steps without a gap
};

} // namespace halite
