#include "run/report/performance.hpp"

#include "run/report/describe.hpp"
#include "run/report/progress.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include <algorithm>
#include <map>

namespace halite {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimeSpent, place, work, calls, seconds)

Elapsed Stopwatch::read(const Communicator& ranks) const
{
    Elapsed elapsed{.wall = std::chrono::duration<double>(std::chrono::steady_clock::now() - wallStart_).count(),
                    .core = double(std::clock() - coreStart_) / CLOCKS_PER_SEC};
    ranks.sum(std::span(&elapsed.core, 1));
    return elapsed;
}

double Performance::nanosecondsPerDay() const
{
    return halite::nanosecondsPerDay(double(steps) * timeStep, elapsed.wall);
}

std::vector<TimeRow> timesOverRanks(const std::vector<TimeSpent>& own, const Communicator& ranks)
{
    std::map<std::pair<std::string, std::string>, std::vector<TimeSpent>> byWork;
    for (const std::string& text : ranks.allGather(nlohmann::json(own).dump()))
        for (const TimeSpent& spent : nlohmann::json::parse(text).get<std::vector<TimeSpent>>())
            byWork[{spent.place, spent.work}].push_back(spent);

    std::vector<TimeRow> rows;
    for (auto& [names, perRank] : byWork) {
        perRank.resize(ranks.size());
        const auto [least, most] = std::ranges::minmax(perRank, {}, &TimeSpent::seconds);
        TimeRow row{names.first, names.second, std::ranges::max(perRank, {}, &TimeSpent::calls).calls, least.seconds,
                    0,           most.seconds};
        for (const TimeSpent& spent : perRank) row.mean += spent.seconds / ranks.size();
        rows.push_back(row);
    }
    std::ranges::sort(rows, {}, [](const TimeRow& row) { return std::pair(row.place, -row.mean); });
    return rows;
}

std::vector<double> peakMemoryOfRanks(const Communicator& ranks)
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const double bytes = 1024 * double(usage.ru_maxrss);
    return ranks.gather(std::span(&bytes, 1));
}

std::string timeTable(const Performance& performance, bool onGpu, bool isVerbose)
{
    if (performance.rows.empty()) return "";
    const double perStep = 1e6 / double(performance.steps);
    std::string text =
        fmt::format("\nTime over {} steps, in microseconds a step, with its least, mean and most over the ranks\n",
                    performance.steps);
    if (onGpu) text += "Streams run side by side and slow each other, so their times add up to more than a step.\n";
    text += fmt::format("\n{:11}{:30}{:>9}{:>11}{:>11}{:>11}{:>8}\n", "Where", "Work", "Calls", "Min", "Mean", "Max",
                        "% step");
    constexpr double leastShare = 0.01;
    const double wall = performance.elapsed.wall;
    int foldedRows = 0;
    double foldedSeconds = 0;
    for (const TimeRow& row : performance.rows) {
        if (isVerbose || row.most >= leastShare * wall) {
            text += fmt::format("{:11}{:30}{:9}{:11.1f}{:11.1f}{:11.1f}{:8.1f}\n", row.place, row.work, row.calls,
                                row.least * perStep, row.mean * perStep, row.most * perStep, 100 * row.mean / wall);
        } else {
            foldedRows++;
            foldedSeconds += row.mean;
        }
    }
    if (foldedRows > 0)
        text += fmt::format("{:50}{:22.1f}{:19.1f}\n", fmt::format("{} more under 1% each, which -v lists", foldedRows),
                            foldedSeconds * perStep, 100 * foldedSeconds / wall);
    return text + fmt::format("{:50}{:22.1f}\n", "The whole step", wall * perStep);
}

std::string rankLines(const Performance& performance)
{
    const auto& [imbalance, latestImbalance, moves, domains, halo, traffic] = performance.ranks;
    if (domains.count() == 1) return "";
    std::string text = fmt::format("\nAverage load imbalance: {:.1f}%, and {:.1f}% between the last two searches. "
                                   "The domains have moved {} time(s).\n",
                                   100 * imbalance, 100 * latestImbalance, moves);
    for (int d = 0; d < 3; d++)
        if (moves > 0 && domains.cells[d] > 1)
            text += labelled(fmt::format("Planes along {}", "xyz"[d]),
                             fmt::format("{:.3f}", fmt::join(domains.planes[d], " ")));
    if (halo)
        text += labelled("Halo time",
                         fmt::format("{:.1f} us a step from packing to arrival, of which the local pair "
                                     "kernel hides {:.1f} us ({:.0f}%)",
                                     1e6 * halo->seconds, 1e6 * halo->hidden, 100 * halo->hidden / halo->seconds));
    const auto inWords = [](const Traffic& sent) {
        return fmt::format("{:.0f} kB in {:.1f} messages a step", sent.bytes / 1000, sent.messages);
    };
    return text + labelled("A rank sends", inWords(traffic.halo) + " for the halo") +
           labelled("", inWords(traffic.localGrids + traffic.meshTransposes) + " for the PME mesh") +
           labelled("Peak memory",
                    fmt::format("{:.0f} MiB on the first rank, and at most {:.0f} MiB on another",
                                performance.peakMemory.front() / 0x1p20,
                                std::ranges::max(std::span(performance.peakMemory).subspan(1)) / 0x1p20));
}

std::string timeLines(const Elapsed& elapsed)
{
    return fmt::format("\n{:12}{:>13}{:>13}{:>11}\n{:>12}{:13.3f}{:13.3f}{:11.1f}\n", "", "Core t (s)", "Wall t (s)",
                       "(%)", "Time:", elapsed.core, elapsed.wall, 100 * elapsed.core / elapsed.wall);
}

std::string performanceLines(const Performance& performance)
{
    const double speed = performance.nanosecondsPerDay();
    return timeLines(performance.elapsed) +
           fmt::format("{:12}{:>13}{:>13}{:>13}\nPerformance:{:13.3f}{:13.3f}{:13.3f}\n", "", "(ns/day)", "(hour/ns)",
                       "(ms/step)", speed, 24 / speed, 1000 * performance.elapsed.wall / double(performance.steps));
}

Summary performanceSummary(const Performance& performance, const Placement& placement, const RunPlan& plan)
{
    Summary ranks = Summary::array(), timings = Summary::array();
    for (const RankPlacement& rank : placement.ranks)
        ranks.push_back({{"host", rank.host},
                         {"threads", rank.threads},
                         {"gpu", rank.gpu ? Summary(rank.gpu->name) : Summary()},
                         {"gpu_uuid", rank.gpu ? Summary(rank.gpu->uuid) : Summary()},
                         {"peak_memory_bytes", std::int64_t(performance.peakMemory[ranks.size()])}});
    for (const TimeRow& row : performance.rows)
        timings.push_back({{"where", row.place},
                           {"work", row.work},
                           {"calls", row.calls},
                           {"min_seconds", row.least},
                           {"mean_seconds", row.mean},
                           {"max_seconds", row.most}});
    const RankReport& report = performance.ranks;
    const auto sent = [](const Traffic& traffic) {
        return Summary{{"messages", traffic.messages}, {"bytes", traffic.bytes}};
    };
    return {{"time_step_ps", performance.timeStep},
            {"mode", modeName(placement)},
            {"ranks", ranks},
            {"domains", {plan.domains.cells.x, plan.domains.cells.y, plan.domains.cells.z}},
            {"halo_width_nm", plan.reach.haloWidth()},
            {"density_per_nm3", plan.survey.density},
            {"pme", plan.pme.ranks() == 0
                        ? Summary()
                        : Summary{{"mesh", {plan.pme.points.x, plan.pme.points.y, plan.pme.points.z}},
                                  {"fft_ranks", plan.pme.fftRanks},
                                  {"order", plan.pme.order},
                                  {"split_radius_nm", plan.split() ? Summary(plan.split()->cutoff) : Summary()}}},
            {"load_balance",
             {{"imbalance", report.imbalance},
              {"latest_imbalance", report.latestImbalance},
              {"moves", report.moves},
              {"planes", report.domains.planes}}},
            {"halo_time", report.halo
                              ? Summary{{"seconds", report.halo->seconds}, {"hidden_seconds", report.halo->hidden}}
                              : Summary()},
            {"sent_per_step",
             {{"halo", sent(report.traffic.halo)},
              {"mesh_windows", sent(report.traffic.localGrids)},
              {"mesh_transposes", sent(report.traffic.meshTransposes)}}},
            {"pair_list",
             {{"search_interval", plan.list.searchInterval},
              {"outer_radius_nm", plan.list.outer.all},
              {"prune_interval", plan.list.pruneInterval},
              {"inner_radius_nm", plan.list.inner.all},
              {"outer_coulomb_radius_nm", plan.list.outer.coulomb},
              {"inner_coulomb_radius_nm", plan.list.inner.coulomb}}},
            {"timed_steps", performance.steps},
            {"wall_seconds", performance.elapsed.wall},
            {"core_seconds", performance.elapsed.core},
            {"ns_per_day", performance.nanosecondsPerDay()},
            {"timings", timings}};
}

} // namespace halite
