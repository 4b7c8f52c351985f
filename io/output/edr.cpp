#include "io/output/edr.hpp"

#include "core/assert.hpp"

namespace halite {
namespace {

constexpr int formatVersion = 5;
constexpr int fileMagic = -55555;
constexpr int frameMagic = -7777777;
/// Opens a frame, where the format's first version had the time.
constexpr double frameMarker = -2e10;

} // namespace

EdrWriter::EdrWriter(const std::filesystem::path& path, const std::vector<EnergyTerm>& terms, double timeStep)
    : file_(path), timeStep_(timeStep), statistics_(terms.size())
{
    HALITE_ASSERT(!terms.empty());
    record_.putInt32(fileMagic);
    record_.putInt32(formatVersion);
    record_.putInt32(int(terms.size()));
    for (const EnergyTerm& term : terms) {
        record_.putString(term.name);
        record_.putString(term.unit);
    }
    file_.write(record_.bytes());
    file_.flush();
}

void EdrWriter::add(std::int64_t step, std::span<const double> values)
{
    HALITE_ASSERT(values.size() == statistics_.size());
    HALITE_ASSERT(!firstCoveredStep_ || step > latestStep_);
    if (!firstCoveredStep_) firstCoveredStep_ = step;
    latestStep_ = step;

    // Welford's update, which stays accurate when the fluctuations are tiny beside the mean.
    const double n = sampleCount_++;
    for (std::size_t i = 0; i < values.size(); ++i) {
        Statistics& term = statistics_[i];
        const double deviation = n > 0 ? values[i] - term.sum / n : 0;
        term.latest = values[i];
        term.sum += values[i];
        term.squaredDeviations += deviation * deviation * n / (n + 1);
    }
}

void EdrWriter::write(std::int64_t step, double time)
{
    HALITE_ASSERT(sampleCount_ > 0 && step == latestStep_);
    // The format leaves out the sums of a single sample, and gives their length as 0.
    const bool hasSums = sampleCount_ > 1;
    record_.clear();
    encodeFrameHeader(step, time, hasSums ? sampleCount_ : 0);
    for (Statistics& term : statistics_) {
        record_.putDouble(term.latest);
        if (hasSums) {
            record_.putDouble(term.squaredDeviations);
            record_.putDouble(term.sum);
        }
        term = {};
    }
    sampleCount_ = 0;
    firstCoveredStep_ = step + 1;
    file_.write(record_.bytes());
    file_.flush();
}

void EdrWriter::encodeFrameHeader(std::int64_t step, double time, int summedSamples)
{
    const int termCount = int(statistics_.size());
    record_.putDouble(frameMarker);
    record_.putInt32(frameMagic);
    record_.putInt32(formatVersion);
    record_.putDouble(time);
    record_.putInt64(step);
    record_.putInt32(summedSamples);
    record_.putInt64(step - firstCoveredStep_.value_or(step) + 1);
    record_.putDouble(timeStep_);
    record_.putInt32(termCount);
    record_.putInt32(0); // reserved
    record_.putInt32(0); // blocks of other data
    // Readers tell the precision by this size, which counts four reals a term whatever is stored.
    record_.putInt32(termCount * 4 * int(sizeof(double)));
    record_.putInt32(0); // reserved
    record_.putInt32(0); // reserved
}

} // namespace halite
