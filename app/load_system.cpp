#include "app/commands.hpp"

#include "app/from_root.hpp"
#include "app/load_text.hpp"
#include "core/base/error.hpp"
#include "io/file_access.hpp"
#include "io/input/provenance.hpp"
#include "io/input/replicate.hpp"
#include "io/input/tpr.hpp"
#include "io/input/water_box.hpp"
#include "nbnxm/pair_list.hpp"

namespace halite {
namespace {

/// Before the memory for them is taken.
void checkAtomCount(std::string_view flag, double atoms, int ranks)
{
    if (atoms > double(mostSlots) * ranks)
        throw InputError(flag, "{:.3g} atoms are too many for {} rank(s), which hold at most {} each; use more ranks",
                         atoms, ranks, mostSlots);
}

/// Adds the files that it reads to `files`.
System readSystem(const Options& options, int ranks, std::vector<std::filesystem::path>& files)
{
    const InputOptions& input = options.input;
    if (input.waterAtoms) {
        checkAtomCount("-water", *input.waterAtoms, ranks);
        return waterBox(*input.waterAtoms);
    }
    if (input.text) {
        LoadedText loaded = loadText(*input.text);
        files = std::move(loaded.files);
        return std::move(loaded.system);
    }
    files.push_back(input.tpr);
    return parseTpr(MappedFile(input.tpr).bytes(), input.tpr.string());
}

/// Applies -replicate and -nsteps, and brings the record of the options up to date.
void applyFlags(const Options& options, int ranks, System& system)
{
    const std::optional<Int3>& copies = options.input.copies;
    if (copies) {
        checkAtomCount("-replicate", double(system.positions.size()) * copies->x * copies->y * copies->z, ranks);
        system = replicate(system, *copies);
    }
    Model& model = system.model;
    model.settings.steps = options.steps.value_or(model.settings.steps);
    recordSettings(model);
    if (options.input.waterAtoms) recordOption(model, "-water", std::to_string(*options.input.waterAtoms));
    if (copies) recordOption(model, "-replicate", fmt::format("{} {} {}", copies->x, copies->y, copies->z));
}

} // namespace

System loadSystem(const Options& options, const Communicator& ranks)
{
    System system;
    ranks.onRoot([&] {
        const int rankCount = options.command == Command::check ? options.ranksToCheck : ranks.size();
        std::vector<std::filesystem::path> files;
        system = readSystem(options, rankCount, files);
        applyFlags(options, rankCount, system);
        // Hashing reads every byte again, and only a run has a log to put the hashes in.
        if (options.command != Command::run) return;
        if (options.rerun) files.push_back(*options.rerun);
        for (const std::filesystem::path& file : files) recordFile(system.model, file);
    });
    copyFromRoot(system, ranks);
    return system;
}

} // namespace halite
