#include "md/rank_monitor.hpp"

#include "pme/pme.hpp"

#include <numeric>

namespace halite {

RankMonitor::RankMonitor(const RunPlan& plan, HomeAtoms& home, ForceSchedule& forces) : home_(home), forces_(forces)
{
    if (plan.balancesLoad) balancer_.emplace(plan.domains, plan.reach);
}

std::vector<double> RankMonitor::measure()
{
    const LoadReading reading = forces_.loadMeter().take();
    const double load = reading.seconds;
    HaloTime halo;
    if (!forces_.pairs().grid().atoms().xq.device().isCpu())
        for (const Period& exchange : forces_.halo().latestExchanges()) {
            halo.seconds += exchange.seconds();
            if (exchange.seconds() > 0) halo.hidden += exchange.within(reading.localKernel).seconds();
        }
    totals_.halo.seconds += halo.seconds;
    totals_.halo.hidden += halo.hidden;
    totals_.haloSamples += halo.seconds > 0 ? 1 : 0;

    const ScopedTimer timer(home_.stream().device().timings(), "MPI: loads");
    std::vector<double> loads = home_.ranks().gather(std::span(&load, 1), true);
    const double mean = std::accumulate(loads.begin(), loads.end(), 0.0) / double(loads.size());
    totals_.meanLoad += mean;
    totals_.excessLoad += mean * imbalanceOf(loads);
    return loads;
}

void RankMonitor::balance(const Box& box)
{
    if (home_.ranks().size() == 1) return;
    const std::vector<double> loads = measure();
    latestImbalance_ = imbalanceOf(loads);
    if (DomainGrid grid = home_.grid(); balancer_ && balancer_->balance(loads, box, grid)) {
        home_.moveDomains(std::move(grid));
        moves_++;
    }
}

RankReport RankMonitor::report()
{
    const Communicator& ranks = home_.ranks();
    if (ranks.size() == 1) return {};
    measure();
    const double imbalance = totals_.meanLoad > 0 ? totals_.excessLoad / totals_.meanLoad : 0;
    RankReport report{imbalance, latestImbalance_.value_or(imbalance), moves_, home_.grid()};

    HaloTime halo = totals_.halo;
    double samples = totals_.haloSamples;
    report.traffic.halo = forces_.halo().traffic();
    if (const Pme* const pme = forces_.providers().pme) {
        report.traffic.localGrids = pme->localGridTraffic();
        report.traffic.meshTransposes = pme->transposeTraffic();
    }
    ranks.sumAll(halo, samples, report.traffic);
    if (samples > 0) report.halo = {halo.seconds / samples, halo.hidden / samples};
    for (Traffic* const traffic : {&report.traffic.halo, &report.traffic.localGrids, &report.traffic.meshTransposes})
        *traffic = 1.0 / ranks.size() * *traffic;
    return report;
}

} // namespace halite
