#include "app/commands.hpp"

#include "app/describe.hpp"

#include <fmt/format.h>

namespace halite {

void checkCommand(const Options& options, const Communicator& ranks)
{
    const System system = loadSystem(options, ranks);
    ranks.onRoot([&] {
        const bool onGpu = options.hardware.forces != Target::cpu;
        const RunPlan plan = planRun(system, {.ranks = options.ranksToCheck,
                                              .onGpu = onGpu,
                                              .searchInterval = options.searchInterval,
                                              .domains = options.domains,
                                              .bondedDistance = options.bondedDistance,
                                              .tunePme = options.tunePme,
                                              .balancesLoad = true});
        fmt::print("{}\n{}\n{}\nThis input can run; the plan above is for {} rank(s) on {}.\n",
                   describeModel(system.model, system.box), describeOutput(system),
                   describePlan(plan, system.model, system.box), options.ranksToCheck, onGpu ? "GPUs" : "CPUs");
    });
}

} // namespace halite
