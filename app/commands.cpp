#include "app/commands.hpp"

#include "app/describe.hpp"
#include "core/error.hpp"
#include "io/input/read_file.hpp"
#include "io/input/replicate.hpp"
#include "io/input/tpr.hpp"
#include "io/input/water_box.hpp"
#include "io/output/backup.hpp"
#include "io/output/output_file.hpp"
#include "md/evaluation.hpp"
#include "nbnxm/pair_list.hpp"

#include <nlohmann/json.hpp>

namespace halite {
namespace {

void writeEvaluation(const std::filesystem::path& path, const Model& model, const Evaluation& evaluation)
{
    nlohmann::ordered_json energies, forces = nlohmann::ordered_json::array();
    for (const EnergyKind kind : energyKindsOf(model)) energies[energyNames[int(kind)]] = evaluation.sums[kind];
    energies["Potential"] = evaluation.sums.potential();
    for (const Vec3& force : evaluation.forces) {
        if (!std::isfinite(force.x + force.y + force.z))
            throw RunError("the force on {} is not finite; it likely overlaps another",
                           model.topology.describeAtom(int(forces.size())));
        forces.push_back({force.x, force.y, force.z});
    }
    backUp(path);
    OutputFile file(path);
    file.write(nlohmann::ordered_json{{"energies", std::move(energies)}, {"forces", std::move(forces)}}.dump() + "\n");
    file.flush();
}

/// Before the memory for them is taken.
void checkAtomCount(std::string_view flag, double atoms, int ranks)
{
    if (atoms > double(mostSlots) * ranks)
        throw InputError(flag, "{:.3g} atoms are too many for {} rank(s), which hold at most {} each; use more ranks",
                         atoms, ranks, mostSlots);
}

} // namespace

System loadSystem(const Options& options, const Communicator& ranks)
{
    const InputOptions& input = options.input;
    std::vector<std::byte> bytes;
    ranks.together([&] {
        if (ranks.isRoot() && !input.waterAtoms) bytes = readFile(input.tpr);
    });
    ranks.broadcast(bytes);
    System system;
    ranks.together([&] {
        const int rankCount = options.command == Command::check ? options.ranksToCheck : ranks.size();
        checkAtomCount("-water", input.waterAtoms.value_or(0), rankCount);
        system = input.waterAtoms ? waterBox(*input.waterAtoms) : parseTpr(bytes, input.tpr.string());
        if (!input.copies) return;
        const Int3 copies = *input.copies;
        checkAtomCount("-replicate", double(system.positions.size()) * copies.x * copies.y * copies.z, rankCount);
        system = replicate(system, copies);
    });
    system.model.settings.steps = options.steps.value_or(system.model.settings.steps);
    return system;
}

Placement settleRanks(const HardwareOptions& options, const Communicator& ranks)
{
    const std::vector<RankHardware> hardware = surveyHardware(options, ranks);
    Placement placement;
    ranks.together([&] {
        placement = placeRanks(options, hardware);
        takePlace(placement.ranks[ranks.rank()]);
    });
    if (ranks.isRoot() && !placement.onGpu && options.forces == Target::automatic)
        fmt::print(stderr, "Running on the CPU, since {}.\n", placement.whyThisMode);
    return placement;
}

std::string versionLine()
{
    return fmt::format("Halite {} ({}, {})", HALITE_VERSION, HALITE_CUDA ? "with CUDA" : "without CUDA",
                       MpiSession::libraryVersion());
}

std::string logHeader(const Options& options, const Placement& placement, const System& system, const RunPlan& plan,
                      std::string_view pairKernel)
{
    return describePlacement(placement) + labelled("Program", versionLine()) +
           labelled("Command", options.commandLine) + "\n" + describeModel(system.model, system.box) + "\n" +
           describePlan(plan, system.model, system.box) + labelled("Pair kernel", pairKernel);
}

void energyCommand(const Options& options, const Communicator& ranks)
{
    const System system = loadSystem(options, ranks);
    RunPlan plan;
    ranks.together([&] { plan = planEvaluation(system, {.ranks = ranks.size(), .domains = options.domains}); });
    const Placement placement = settleRanks(options.hardware, ranks);
    Device device(placement.deviceKind(), {.wait = placement.wait});
    const Evaluation evaluation = evaluate(system, plan, {ranks, device, placement.stateOnHost});
    ranks.onRoot([&] { writeEvaluation(options.paths.json, system.model, evaluation); });
}

void checkCommand(const Options& options, const Communicator& ranks)
{
    const System system = loadSystem(options, ranks);
    ranks.together([&] {
        const bool onGpu = options.hardware.forces != Target::cpu;
        const RunPlan plan =
            planRun(system, {options.ranksToCheck, onGpu, options.searchInterval, options.domains, options.tunePme});
        if (ranks.isRoot())
            fmt::print("{}\n{}\nThis input can run; the plan above is for {} rank(s) on {}.\n",
                       describeModel(system.model, system.box), describePlan(plan, system.model, system.box),
                       options.ranksToCheck, onGpu ? "GPUs" : "CPUs");
    });
}

} // namespace halite
