#include "io/output/edr.hpp"
#include "tests/output/checks.hpp"

#include <array>
#include <cmath>
#include <cstdint>

namespace halite {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr double timeStep = 0.002;

std::vector<EnergyTerm> terms()
{
    return {{"Potential", "kJ/mol"}, {"Temperature", "K"}};
}

/// Values at multiples of 100 steps are offset by 20, so that the frames alone give other statistics.
std::array<double, 2> valuesAt(std::int64_t step)
{
    return {-5000 + 30 * std::sin(double(step)) + (step % 100 == 0 ? 20 : 0), 300 + std::cos(double(step))};
}

struct Schedule {
    std::int64_t firstStep = 0;
    int steps = 1000;
    int sampleInterval = 10;
    int frameInterval = 100;
};

struct Moments {
    double mean = 0;
    double deviation = 0;
};

Moments momentsOfPotential(const Schedule& schedule)
{
    double count = 0, sum = 0, sumOfSquares = 0;
    for (int step = 0; step <= schedule.steps; step += schedule.sampleInterval) {
        const double value = valuesAt(schedule.firstStep + step)[0];
        count += 1;
        sum += value;
        sumOfSquares += value * value;
    }
    const double mean = sum / count;
    return {mean, std::sqrt(sumOfSquares / count - mean * mean)};
}

class GromacsReadsEdr : public GromacsReads {
protected:
    /// The writer stays open, so what is read back is what a killed run would leave.
    void run(const Schedule& schedule)
    {
        for (int offset = 0; offset <= schedule.steps; offset += schedule.sampleInterval) {
            const std::int64_t step = schedule.firstStep + offset;
            writer_.add(step, valuesAt(step));
            if (offset % schedule.frameInterval == 0) writer_.write(step, offset * timeStep);
        }
    }

    void expectStatisticsOfAllSamples(const Schedule& schedule)
    {
        run(schedule);
        const std::string report = gmx("energy -f md.edr", "Potential\n");
        EXPECT_THAT(report, HasSubstr(fmt::format("over {} points", schedule.steps / schedule.sampleInterval + 1)));

        std::istringstream row(report.substr(report.rfind("Potential")));
        std::string name, errorEstimate, drift, unit;
        Moments found;
        row >> name >> found.mean >> errorEstimate >> found.deviation >> drift >> unit;
        const Moments expected = momentsOfPotential(schedule);
        // The table has six digits.
        EXPECT_NEAR(found.mean, expected.mean, 0.01);
        EXPECT_NEAR(found.deviation, expected.deviation, 0.001);
        EXPECT_EQ(unit, "(kJ/mol)");
    }

private:
    EdrWriter writer_{scratch / "md.edr", terms(), timeStep};
};

TEST_F(GromacsReadsEdr, FramesHoldTheLatestValues)
{
    run({});
    gmx("energy -f md.edr -xvg none -o frames.xvg", "Potential\nTemperature\n");
    const std::vector<std::string> rows = linesOf(scratch.read("frames.xvg"));
    ASSERT_EQ(rows.size(), 11U);
    for (int step = 0; const std::string& row : rows) {
        double time = 0, potential = 0, temperature = 0;
        std::istringstream(row) >> time >> potential >> temperature;
        EXPECT_NEAR(time, step * timeStep, 1e-6);
        EXPECT_FLOAT_EQ(float(potential), float(valuesAt(step)[0]));
        EXPECT_FLOAT_EQ(float(temperature), float(valuesAt(step)[1]));
        step += 100;
    }
}

TEST_F(GromacsReadsEdr, StatisticsCoverTheSamplesBetweenFrames)
{
    expectStatisticsOfAllSamples({});
}

TEST_F(GromacsReadsEdr, StatisticsHoldWhenEverySampleIsAFrame)
{
    expectStatisticsOfAllSamples({.sampleInterval = 10, .frameInterval = 10});
}

TEST_F(GromacsReadsEdr, StepsHave64Bits)
{
    expectStatisticsOfAllSamples({.firstStep = 5'000'000'000});
    EXPECT_THAT(gmx("dump -e md.edr"), HasSubstr("5000001000"));
}

TEST_F(GromacsReadsEdr, CheckFindsEveryFrame)
{
    run({});
    const std::string report = check("-e md.edr");
    EXPECT_THAT(report, HasSubstr("Found 11 frames with a timestep of 0.2 ps"));
    EXPECT_THAT(report, Not(HasSubstr("WARNING")));
}

TEST(Edr, ReportsAFullDisk)
{
    EXPECT_THAT([] { EdrWriter("/dev/full", terms(), timeStep); }, failsOn("/dev/full", "No space left"));
}

} // namespace
} // namespace halite
