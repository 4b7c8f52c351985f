#include "app/commands.hpp"

#include "app/describe.hpp"

#include <fmt/format.h>

namespace halite {

void checkCommand(const Options& options, const Communicator& ranks)
{
    const System system = loadSystem(options, ranks);
    ranks.together([&] {
        const bool onGpu = options.hardware.forces != Target::cpu;
        const RunPlan plan =
            planRun(system, {options.ranksToCheck, onGpu, options.searchInterval, options.domains, options.tunePme});
        if (ranks.isRoot())
            fmt::print("{}\n{}\n{}\nThis input can run; the plan above is for {} rank(s) on {}.\n",
                       describeModel(system.model, system.box), describeOutput(system),
                       describePlan(plan, system.model, system.box), options.ranksToCheck, onGpu ? "GPUs" : "CPUs");
    });
}

} // namespace halite
