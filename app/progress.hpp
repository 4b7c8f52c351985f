// The progress line, on standard error.
#pragma once

#include "core/settings.hpp"

#include <chrono>

namespace halite {

/// On a terminal one line is rewritten every second. In a file or a pipe, whole lines come ever more rarely,
/// unless it is verbose.
class Progress {
public:
    Progress(const Settings& settings, std::int64_t firstStep, bool isVerbose);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// Cheap enough for every step.
    void update(std::int64_t step);

private:
    using Clock = std::chrono::steady_clock;

    const Settings& settings_;
    bool onTerminal_, isVerbose_, lineIsOpen_ = false;
    Clock::duration pause_;
    Clock::time_point lastTime_;
    std::int64_t lastStep_;
};

double nanosecondsPerDay(double picoseconds, double seconds);

} // namespace halite
