// Plans the pair list again when the system is hotter, denser or smaller than the run's first plan assumed.
#pragma once

#include "md/condition_meter.hpp"
#include "md/run_plan.hpp"

#include <map>
#include <tuple>

namespace halite {

/// The plan that it gives depends on the present state alone, so a run that is resumed makes the same choice.
class ListReplanner {
public:
    /// `first` must have its listConditions. The model must outlive this.
    ListReplanner(const Model& model, const RunPlan& first, const HomeAtoms& home);

    /// Collective; for right after a repartition. Sets the list, and the halo and the mesh's margin that go with it.
    /// Returns words for the user if the list has to be more careful than ever before.
    std::optional<std::string> update(RunPlan& plan, const Box& box);

    /// Whether the latest plan holds at this kinetic temperature.
    bool covers(double temperature) const { return temperature <= coveredTemperature_; }

private:
    const Model& model_;
    ConditionMeter meter_;
    ListConditions assumed_;
    ListPlan firstList_;
    double firstReach_, firstMargin_;
    double coveredTemperature_;
    std::map<std::tuple<double, double, double>, ListPlan> plans_; ///< by temperature, density and longest radius
    ListPlan mostCareful_;                                         ///< that the user has been told of
};

} // namespace halite
