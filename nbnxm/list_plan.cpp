#include "nbnxm/list_plan.hpp"

#include "core/base/error.hpp"
#include "nbnxm/pair_cost.hpp"
#include "physics/electrostatics.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace halite {
namespace {

constexpr double radiusStep = 0.001; // nm
constexpr std::array searchIntervals{1, 2, 5, 10, 20, 25, 40, 50, 80, 100, 125, 200};
constexpr std::array pruneIntervals{3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20};

/// By how much the estimated drift of each interaction is multiplied before it is held to verlet-buffer-tolerance.
struct SafetyFactors {
    double coulomb = 1, lj = 1;
};

/// Those of the kernel's own list, where the box allows them. GROMACS's lists drift far less than they may, and its
/// users are used to that. The energies of missed charges mostly cancel, and those of missed dispersion all have one
/// sign. An outer list needs none: the estimate takes atoms to fly freely, which over its long life overstates a
/// liquid's drift many times.
constexpr SafetyFactors usualSafety{.coulomb = 10, .lj = 200};

class Planner {
public:
    Planner(const Model& model, const ListConditions& conditions, SafetyFactors safety)
        : settings_(model.settings), conditions_(conditions), safety_(safety),
          cutoffs_{settings_.interactions.coulombCutoff, realSpaceCutoff(settings_.interactions, conditions.split)},
          pairs_(model.topology, conditions.gridDensity),
          missed_(model, conditions.split, conditions.atoms, pairs_.clusterSide())
    {
    }

    /// The cheapest plan with one of these search intervals; none if the box allows none.
    std::optional<ListPlan> cheapest(std::span<const int> intervals) const
    {
        std::vector<std::pair<int, ListRadii>> innerLists;
        for (const int interval : pruneIntervals)
            if (interval < intervals.back()) innerLists.emplace_back(interval, radiiFor(lifeOfInner(interval)));

        std::optional<ListPlan> best;
        const auto consider = [&](const ListPlan& plan) {
            if (std::isfinite(plan.outer.all) && plan.inner.all <= plan.outer.all &&
                plan.inner.coulomb <= plan.outer.coulomb && (!best || cost(plan) < cost(*best)))
                best = plan;
        };
        for (const int interval : intervals) {
            const ListRadii single = radiiFor(lifeOfSingle(interval));
            const ListRadii outer = radiiFor(lifeOfOuter(interval));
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
        return plan.outer.all <= conditions_.longestRadius &&
               isAccurate(plan.outer, isDual ? lifeOfOuter(plan.searchInterval) : lifeOfSingle(plan.searchInterval)) &&
               (!isDual || isAccurate(plan.inner, lifeOfInner(plan.pruneInterval)));
    }

    double flightOver(const ListPlan& plan) const { return missed_.flight(plan.searchInterval * settings_.timeStep); }

private:
    /// With two lists, a pair can be missed by either, so each gets this share of the tolerances.
    static constexpr double half = 0.5;

    /// A list is renewed every `interval` steps and used up to `oldest` steps after, with `share` of the tolerances.
    struct ListLife {
        int interval, oldest;
        double share;
        SafetyFactors safety;
    };

    ListLife lifeOfSingle(int interval) const { return {interval, interval - 1, 1, safety_}; }
    static ListLife lifeOfOuter(int interval) { return {interval, interval - 1, half, {}}; }
    ListLife lifeOfInner(int interval) const { return {interval, interval, half, safety_}; }

    std::string reason() const
    {
        const ListSettings& list = settings_.list;
        return fmt::format(
            "the cheapest for a drift of {:g} kJ/mol/ps per atom{} at {:.0f} K", list.driftTolerance,
            list.pressureTolerance > 0 ? fmt::format(" and a pressure error of {:g} bar", list.pressureTolerance) : "",
            conditions_.atoms.temperature);
    }

    /// The shortest radius from `least` on that `suffices`. It is infinite if the box allows none.
    template<class Suffices>
    double shortestRadius(double least, const Suffices& suffices) const
    {
        const double longest = std::min(conditions_.longestRadius, 3 * cutoffs_.all);
        if (!(least <= longest)) return std::numeric_limits<double>::infinity();
        int low = -1, high = int((longest - least) / radiusStep);
        if (!suffices(least + high * radiusStep)) return std::numeric_limits<double>::infinity();
        while (high - low > 1) {
            const int middle = (low + high) / 2;
            (suffices(least + middle * radiusStep) ? high : low) = middle;
        }
        return least + high * radiusStep;
    }

    ListRadii radiiFor(const ListLife& life) const
    {
        if (cutoffs_.coulomb == cutoffs_.all) {
            const double radius = shortestRadius(cutoffs_.all, [&](double r) { return isAccurate({r, r}, life); });
            return {radius, radius};
        }
        // Coulomb gets half of the tolerance, and Lennard-Jones what that leaves.
        const double coulomb = shortestRadius(cutoffs_.coulomb, [&](double r) {
            return life.safety.coulomb * missed_.coulombEnergy(r, life.oldest * settings_.timeStep) <=
                   allowedEnergy(life) / 2;
        });
        return {
            shortestRadius(std::max(cutoffs_.all, coulomb), [&](double r) { return isAccurate({r, coulomb}, life); }),
            coulomb};
    }

    /// The modelled cost of a plan per step, in the units of PairCost.
    double cost(const ListPlan& plan) const
    {
        // Pruning is per entry of the outer list, and searching per atom within its longer radius. A search also sorts
        // the atoms, and on a GPU its small kernels and its wait for the host take as long as `wait` entries do.
        const double prune = conditions_.onGpu ? 0.3 : 0.5, search = conditions_.onGpu ? 1.2 : 2.2, sort = 47;
        const double wait = conditions_.onGpu ? 2.8e7 : 0;
        const double pruning = prune * pairs_.entries(plan.outer);
        const double searching =
            search * pairs_.entriesWithin(plan.outer.all) + pruning + sort + wait / conditions_.atomsPerRank;
        return pairs_.kernel(plan.inner) + (plan.pruneInterval > 0 ? pruning / plan.pruneInterval : 0) +
               searching / plan.searchInterval;
    }

    /// The energy that the missed pairs may have at the end of a list's life, in kJ/mol per atom.
    double allowedEnergy(const ListLife& life) const
    {
        return life.share * settings_.list.driftTolerance * life.interval * settings_.timeStep;
    }

    bool isAccurate(const ListRadii& radii, const ListLife& life) const
    {
        const double age = life.oldest * settings_.timeStep;
        const double energy = life.safety.coulomb * missed_.coulombEnergy(radii.coulomb, age) +
                              life.safety.lj * missed_.ljEnergy(radii.all, age);
        if (energy > allowedEnergy(life)) return false;
        if (settings_.list.pressureTolerance <= 0) return true;
        // The mean over the list's life, from the ends of equal parts of it, which errs on the high side.
        constexpr int parts = 5;
        double pressure = 0;
        for (int part = 1; part <= parts; part++) pressure += missed_.pressure(radii.all, age * part / parts) / parts;
        return pressure <= life.share * settings_.list.pressureTolerance;
    }

    const Settings& settings_;
    ListConditions conditions_;
    SafetyFactors safety_;
    ListRadii cutoffs_;
    PairCost pairs_;
    MissedPairs missed_;
};

/// The cheapest plan with one of these search intervals, if need be without the usual safety.
std::optional<ListPlan> cheapestPlan(const Model& model, const ListConditions& conditions,
                                     std::span<const int> intervals)
{
    if (auto plan = Planner(model, conditions, usualSafety).cheapest(intervals)) return plan;
    return Planner(model, conditions, {}).cheapest(intervals);
}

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
    // The input may have left no buffer at all, so Coulomb pairs keep its radius, however early the split ends them.
    const ListRadii radii{radius, radius};
    return {conditions.searchInterval.value_or(list.interval), radii, 0, radii,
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
    if (const auto best = cheapestPlan(model, conditions, intervals)) return *best;
    throw InputError(conditions.searchInterval ? "-nstlist" : model.origin,
                     "a list that lasts {} steps needs a longer radius than this box allows; search more often",
                     intervals.front());
}

ListPlan replanPairList(const Model& model, const ListConditions& conditions, const ListPlan& first)
{
    const Planner planner(model, conditions, usualSafety);
    ListPlan kept = first;
    kept.flight = planner.flightOver(first);
    if (planner.serves(first)) return kept;
    if (conditions.searchInterval)
        if (const auto plan = cheapestPlan(model, conditions, {&*conditions.searchInterval, 1})) return *plan;
    const std::span intervals(searchIntervals.begin(), std::ranges::upper_bound(searchIntervals, first.searchInterval));
    // Only a box that is too small for the cut-off itself leaves no plan, and the run reports that.
    return cheapestPlan(model, conditions, intervals).value_or(kept);
}

std::string describeList(const ListPlan& plan)
{
    const std::string pruning =
        plan.pruneInterval > 0 ? fmt::format(", pruned to {:.3f} nm every {}", plan.inner.all, plan.pruneInterval) : "";
    return fmt::format("{:.3f} nm every {} steps{}", plan.outer.all, plan.searchInterval, pruning);
}

std::string describeCoulombRadii(const ListPlan& plan)
{
    if (plan.inner.coulomb == plan.inner.all) return "";
    const std::string pruning = plan.pruneInterval > 0 ? fmt::format(", pruned to {:.3f} nm", plan.inner.coulomb) : "";
    return fmt::format("{:.3f} nm{}", plan.outer.coulomb, pruning);
}

ListPlan planWithoutMotion(const Model& model, const Split& split)
{
    const InteractionSettings& s = model.settings.interactions;
    const ListRadii radii{s.coulombCutoff + radiusStep, realSpaceCutoff(s, split) + radiusStep};
    return {1, radii, 0, radii, "it is searched for every evaluation"};
}

} // namespace halite
