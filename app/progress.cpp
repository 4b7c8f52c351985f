#include "app/progress.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

namespace halite {

using namespace std::chrono_literals;

double nanosecondsPerDay(double picoseconds, double seconds)
{
    return picoseconds / 1000 * 86400 / seconds;
}

Progress::Progress(const Settings& settings, std::int64_t firstStep, bool isVerbose)
    : settings_(settings), onTerminal_(isatty(STDERR_FILENO) != 0), isVerbose_(isVerbose), pause_(1s),
      lastTime_(Clock::now()), lastStep_(firstStep)
{
}

Progress::~Progress()
{
    if (lineIsOpen_) std::fputc('\n', stderr);
}

void Progress::update(std::int64_t step)
{
    const Clock::time_point now = Clock::now();
    if (now - lastTime_ < pause_ || step == lastStep_) return;
    const double secondsPerStep = std::chrono::duration<double>(now - lastTime_).count() / double(step - lastStep_);
    std::string line =
        fmt::format("step {}, {:.1f} ns/day", step, nanosecondsPerDay(settings_.timeStep, secondsPerStep));
    if (settings_.steps > 0) {
        constexpr double aMillennium = 3e10; // s; a date much later than that cannot be written
        const std::int64_t done = step - settings_.firstStep;
        const auto left = std::time_t(std::min(double(settings_.steps - done) * secondsPerStep, aMillennium));
        line += fmt::format(", {:.0f}% done, finishes {:%Y-%m-%d %H:%M:%S}",
                            100 * double(done) / double(settings_.steps), fmt::localtime(std::time(nullptr) + left));
    }
    if (onTerminal_)
        fmt::print(stderr, "\r{}\x1b[K", line);
    else
        fmt::print(stderr, "{}\n", line), pause_ = std::min<Clock::duration>(2 * pause_, isVerbose_ ? 1s : 10min);
    lineIsOpen_ = onTerminal_;
    lastTime_ = now, lastStep_ = step;
}

} // namespace halite
