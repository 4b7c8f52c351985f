#include "nbnxm/list_plan.hpp"

#include "core/base/error.hpp"
#include "nbnxm/pair_list.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace halite {
namespace {

constexpr double radiusStep = 0.001; // nm
constexpr std::array searchIntervals{1, 2, 5, 10, 20, 25, 40, 50, 80, 100, 125, 200};
constexpr std::array pruneIntervals{3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20};

class Planner {
public:
    Planner(const Model& model, const ListConditions& conditions)
        : settings_(model.settings), conditions_(conditions),
          clusterSide_(std::cbrt(clusterSize / conditions.gridDensity)), missed_(model, conditions.atoms, clusterSide_)
    {
    }

    /// The cheapest plan with one of these search intervals; none if the box allows none.
    std::optional<ListPlan> cheapest(std::span<const int> intervals) const
    {
        std::vector<std::pair<int, double>> innerLists;
        for (const int interval : pruneIntervals)
            if (interval < intervals.back()) innerLists.emplace_back(interval, radiusFor(interval, interval, half));

        std::optional<ListPlan> best;
        const auto consider = [&](const ListPlan& plan) {
            if (std::isfinite(plan.outerRadius) && plan.innerRadius <= plan.outerRadius &&
                (!best || cost(plan) < cost(*best)))
                best = plan;
        };
        for (const int interval : intervals) {
            const double single = radiusFor(interval, interval - 1, 1);
            const double outer = radiusFor(interval, interval - 1, half);
            consider({interval, single, 0, single});
            for (const auto& [pruneInterval, inner] : innerLists)
                if (pruneInterval < interval) consider({interval, outer, pruneInterval, inner});
        }
        if (!best) return std::nullopt;
        best->reason = reason();
        best->flight = flightOver(*best);
        return best;
    }

    /// Whether an existing plan fits the box and meets the tolerances under these conditions.
    bool serves(const ListPlan& plan) const
    {
        const bool isDual = plan.pruneInterval > 0;
        return plan.outerRadius <= conditions_.longestRadius &&
               isAccurate(plan.outerRadius, plan.searchInterval, plan.searchInterval - 1, isDual ? half : 1) &&
               (!isDual || isAccurate(plan.innerRadius, plan.pruneInterval, plan.pruneInterval, half));
    }

    double flightOver(const ListPlan& plan) const { return missed_.flight(plan.searchInterval * settings_.timeStep); }

private:
    /// With two lists, a pair can be missed by either, so each gets this share of the tolerances.
    static constexpr double half = 0.5;

    std::string reason() const
    {
        const ListSettings& list = settings_.list;
        return fmt::format(
            "the cheapest for a drift of {:g} kJ/mol/ps per atom{} at {:.0f} K", list.driftTolerance,
            list.pressureTolerance > 0 ? fmt::format(" and a pressure error of {:g} bar", list.pressureTolerance) : "",
            conditions_.atoms.temperature);
    }

    /// The shortest radius for a list that is renewed every `interval` steps and used up to `oldest` steps after,
    /// with `share` of the tolerances. It is infinite if the box allows none.
    double radiusFor(int interval, int oldest, double share) const
    {
        const double cutoff = settings_.interactions.coulombCutoff;
        int low = -1, high = int((std::min(conditions_.longestRadius, 3 * cutoff) - cutoff) / radiusStep);
        const auto suffices = [&](int steps) {
            return isAccurate(cutoff + steps * radiusStep, interval, oldest, share);
        };
        if (high < 0 || !suffices(high)) return std::numeric_limits<double>::infinity();
        while (high - low > 1) {
            const int middle = (low + high) / 2;
            (suffices(middle) ? high : low) = middle;
        }
        return cutoff + high * radiusStep;
    }

    /// The modelled cost of a plan per step, in units of a pair kernel with no buffer.
    double cost(const ListPlan& plan) const
    {
        // Pruning and searching are per entry of the outer list. A search also sorts the atoms, and on a GPU it waits
        // for the host several times, which takes as long as the pair kernel does on `waitInAtoms` atoms.
        const double prune = conditions_.onGpu ? 0.3 : 0.5, search = conditions_.onGpu ? 1.2 : 2.2, sort = 1;
        const double waitInAtoms = conditions_.onGpu ? 6e5 : 0;
        const double outer = entries(plan.outerRadius);
        return entries(plan.innerRadius) + (plan.pruneInterval > 0 ? prune * outer / plan.pruneInterval : 0) +
               ((search + prune) * outer + sort + waitInAtoms / conditions_.atomsPerRank) / plan.searchInterval;
    }

    bool isAccurate(double radius, int interval, int oldest, double share) const
    {
        const double age = oldest * settings_.timeStep;
        if (missed_.energy(radius, age) > share * settings_.list.driftTolerance * interval * settings_.timeStep)
            return false;
        if (settings_.list.pressureTolerance <= 0) return true;
        // The mean over the list's life, from the ends of equal parts of it, which errs on the high side.
        constexpr int parts = 5;
        double pressure = 0;
        for (int part = 1; part <= parts; part++) pressure += missed_.pressure(radius, age * part / parts) / parts;
        return pressure <= share * settings_.list.pressureTolerance;
    }

    /// The length of a list with this radius, relative to one with no buffer.
    double entries(double radius) const
    {
        const double clusterRadius = clusterSide_ / 2;
        return std::pow((radius + clusterRadius) / (settings_.interactions.coulombCutoff + clusterRadius), 3);
    }

    const Settings& settings_;
    ListConditions conditions_;
    double clusterSide_;
    MissedPairs missed_;
};

ListPlan planOfInput(const Model& model, const ListConditions& conditions, const char* why)
{
    const ListSettings& list = model.settings.list;
    if (conditions.searchInterval.value_or(0) > list.interval)
        throw InputError("-nstlist",
                         "{}, so the input's rlist holds, and that was set for nstlist = {}; change both there", why,
                         list.interval);
    const double radius = std::max(list.radius, model.settings.interactions.coulombCutoff);
    if (radius > conditions.longestRadius)
        throw InputError(model.origin, "rlist = {:g} nm is more than this box allows ({:.3f} nm); enlarge the box",
                         radius, conditions.longestRadius);
    return {conditions.searchInterval.value_or(list.interval), radius, 0, radius,
            fmt::format("the input's rlist holds, since {}", why)};
}

} // namespace

ListPlan planPairList(const Model& model, const ListConditions& conditions)
{
    const ListSettings& list = model.settings.list;
    if (list.driftTolerance <= 0) return planOfInput(model, conditions, "verlet-buffer-tolerance is off");
    if (conditions.atoms.temperature <= 0)
        return planOfInput(model, conditions, "there is no temperature to size a buffer by");

    std::span<const int> intervals = searchIntervals;
    if (conditions.searchInterval) intervals = {&*conditions.searchInterval, 1};
    if (const auto best = Planner(model, conditions).cheapest(intervals)) return *best;
    throw InputError(conditions.searchInterval ? "-nstlist" : model.origin,
                     "a list that lasts {} steps needs a longer radius than this box allows; search more often",
                     intervals.front());
}

ListPlan replanPairList(const Model& model, const ListConditions& conditions, const ListPlan& first)
{
    const Planner planner(model, conditions);
    ListPlan kept = first;
    kept.flight = planner.flightOver(first);
    if (planner.serves(first)) return kept;
    if (conditions.searchInterval)
        if (const auto plan = planner.cheapest({&*conditions.searchInterval, 1})) return *plan;
    const std::span intervals(searchIntervals.begin(), std::ranges::upper_bound(searchIntervals, first.searchInterval));
    // Only a box that is too small for the cut-off itself leaves no plan, and the run reports that.
    return planner.cheapest(intervals).value_or(kept);
}

std::string describeList(const ListPlan& plan)
{
    const std::string pruning =
        plan.pruneInterval > 0 ? fmt::format(", pruned to {:.3f} nm every {}", plan.innerRadius, plan.pruneInterval)
                               : "";
    return fmt::format("{:.3f} nm every {} steps{}", plan.outerRadius, plan.searchInterval, pruning);
}

ListPlan planWithoutMotion(const Model& model)
{
    const double radius = model.settings.interactions.coulombCutoff + radiusStep;
    return {1, radius, 0, radius, "it is searched for every evaluation"};
}

} // namespace halite
