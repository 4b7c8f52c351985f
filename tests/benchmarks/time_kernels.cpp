// time_kernels INPUT [flags of halite run]: times each kind of force by itself on one rank, with nothing beside it.
#include "app/commands.hpp"
#include "app/describe.hpp"
#include "listed/listed_forces.hpp"
#include "md/domain.hpp"
#include "md/force_schedule.hpp"
#include "md/share_out.hpp"

#include <fmt/format.h>

#include <chrono>

namespace halite {
namespace {

/// Repeats the work for a fifth of a second, and prints what one call takes.
template<class Work>
void time(const char* name, Stream& stream, const Work& work)
{
    using Clock = std::chrono::steady_clock;
    work();
    for (int calls = 1;; calls *= 2) {
        stream.synchronize();
        const Clock::time_point start = Clock::now();
        for (int call = 0; call < calls; call++) work();
        stream.synchronize();
        if (const std::chrono::duration<double, std::micro> spent = Clock::now() - start; spent.count() > 2e5) {
            fmt::print("{:28}{:12.1f}\n", name, spent.count() / calls);
            return;
        }
    }
}

void timeKernels(const System& system, const RunPlan& plan, Device& device)
{
    const Communicator self = Communicator::self();
    const Box& box = system.box;
    Stream stream(device, "local");
    Domain domain(system.model, plan, Routes(self, device), stream, shareOut(system, plan.startOf(system), plan, self));
    time("Repartition", stream, [&] { domain.repartition(box); });

    const Buffer<Vec3> noPositions(device, "none");
    const Buffer<AtomIdentity> noIdentities(device, "none");
    const AtomSet home{domain.atoms.positions(), domain.atoms.identities(),
                       domainBounds(plan.domains, 0, box, plan.reach, false)};
    auto sums = uploaded(stream, "sums", std::vector<ForceSums>(1));
    PairForces pairs(system.model, plan.list, plan.survey.density, pairBackendFor(device, plan.reproducible),
                     {&stream, &stream}, plan.reproducible);
    StepClock clock(stream, 0);
    time("Grid", stream, [&] { pairs.buildGrid({{home, {noPositions, noIdentities, home.bounds}}, box, {1, 1, 1}}); });
    time("Search and first prune", stream, [&] { pairs.search(Locality::local, box); });
    time("Rolling prune", stream, [&] { pairs.rollingPrune(Locality::local, box, clock), clock.advance(); });
    time("Pairs", stream, [&] { pairs.addForces(Locality::local, box, nullptr); });
    time("Pairs with energies", stream, [&] { pairs.addForces(Locality::local, box, &sums); });

    ListedForces listed(system.model.topology, stream);
    time("Assign listed terms", stream, [&] { listed.assign(pairs.grid().atoms(), box, {1, 1, 1}); });
    time("Listed forces", stream,
         [&] { listed.addForces(stream, Locality::local, box, pairs.grid().atoms(), nullptr); });

    if (!system.model.settings.interactions.hasMesh()) return;
    Pme pme(system.model, plan.pme, Routes(self, device), stream, {plan.reproducible, plan.timesFfts});
    time("Sort by brick", stream, [&] { pme.sortAtoms(home, box); });
    time("Spread", stream, [&] { pme.start(home.positions, box); });
    time("All of PME", stream, [&] { pme.start(home.positions, box), pme.finish(home.positions, box, nullptr); });
}

void run(std::vector<std::string> words)
{
    words.front() = "run";
    const Options options = parseCommandLine(words);
    const System system = loadSystem(options, Communicator::self());
    const Placement placement = settleRanks(options.hardware, Communicator::self());
    const RunPlan plan = planRun(
        system, {.onGpu = placement.onGpu, .searchInterval = options.searchInterval, .tunePme = options.tunePme});
    fmt::print("{}\n{:28}{:>12}\n", describePlan(plan, system.model, system.box), "", "us a call");
    Device device(placement.deviceKind());
    timeKernels(system, plan, device);
}

} // namespace
} // namespace halite

int main(int count, char** arguments)
{
    const halite::MpiSession mpi;
    try {
        halite::run({arguments, arguments + count});
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "Error: %s\n", error.what());
        return EXIT_FAILURE;
    }
}
