#include "app/commands.hpp"

#include "app/from_root.hpp"
#include "core/base/error.hpp"
#include "io/output/backup.hpp"
#include "io/output/output_file.hpp"
#include "md/engine.hpp"

#include <nlohmann/json.hpp>

namespace halite {
namespace {

void writeEvaluation(const std::filesystem::path& path, const Model& model, const Evaluation& evaluation)
{
    nlohmann::ordered_json energies, forces = nlohmann::ordered_json::array();
    for (const ForceSums::Term& term : evaluation.sums.terms())
        energies[std::string(term.name)] = evaluation.sums[term.name];
    energies["Potential"] = evaluation.sums.potential();
    for (const auto& [name, value] : namedGroupEnergies(model, evaluation.groupEnergies)) energies[name] = value;
    for (const Vec3& force : evaluation.forces) {
        if (!std::isfinite(force.x + force.y + force.z))
            throw RunError("the force on {} is not finite; it likely overlaps another",
                           model.topology.describeAtom(int(forces.size())));
        forces.push_back({force.x, force.y, force.z});
    }
    backUp(path);
    OutputFile file(path);
    file.write(nlohmann::ordered_json{{"energies", std::move(energies)}, {"forces", std::move(forces)}}.dump() + "\n");
    file.sync();
}

} // namespace

Placement settleRanks(const HardwareOptions& options, const Communicator& ranks)
{
    const std::vector<RankHardware> hardware = surveyHardware(options, ranks);
    HardwareOptions wanted = options;
    if (wanted.threads == 0 && wanted.totalThreads > 0)
        wanted.threads = std::max(1, wanted.totalThreads / ranks.size());
    Placement placement;
    ranks.together([&] {
        placement = placeRanks(wanted, hardware);
        takePlace(placement.ranks[ranks.rank()]);
    });
    if (ranks.isRoot() && !placement.onGpu && options.forces == Target::automatic)
        fmt::print(stderr, "Running on the CPU, since {}.\n", placement.whyThisMode);
    return placement;
}

void energyCommand(const Options& options, const Communicator& ranks)
{
    const System system = loadSystem(options, ranks);
    const RunPlan plan =
        planTogether(planEvaluation, system, {.ranks = ranks.size(), .domains = options.domains}, ranks);
    const Placement placement = settleRanks(options.hardware, ranks);
    Device device(placement.deviceKind(), {.wait = placement.wait});
    const Evaluation evaluation = evaluate(system, plan, placement.resources(ranks, device));
    ranks.onRoot([&] { writeEvaluation(options.paths.json, system.model, evaluation); });
}

} // namespace halite
