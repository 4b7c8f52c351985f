#include "run/input/load_system.hpp"

#include "core/base/error.hpp"
#include "io/file_access.hpp"
#include "io/input/provenance.hpp"
#include "io/input/replicate.hpp"
#include "io/input/tpr.hpp"
#include "io/input/water_box.hpp"
#include "methods/methods.hpp"
#include "nbnxm/pair_list.hpp"
#include "run/input/from_root.hpp"
#include "run/input/load_text.hpp"

namespace halite {
namespace {

/// Refuses too many atoms before the memory for them is taken.
void checkAtomCount(std::string_view flag, double atoms, int ranks)
{
    if (atoms > double(mostSlots) * ranks)
        throw InputError(flag, "{:.3g} atoms are too many for {} rank(s), which hold at most {} each; use more ranks",
                         atoms, ranks, mostSlots);
}

/// Adds the files that it reads to `files`.
System readSystem(const RunOptions& options, int ranks, std::vector<std::filesystem::path>& files)
{
    const InputOptions& input = options.input;
    if (input.waterAtoms) {
        checkAtomCount("-water", *input.waterAtoms, ranks);
        return waterBox(*input.waterAtoms);
    }
    if (input.text) {
        LoadedText loaded = loadText(*input.text, options.folder);
        files = std::move(loaded.files);
        return std::move(loaded.system);
    }
    files.push_back(input.tpr);
    return parseTpr(MappedFile(options.folder.resolve(input.tpr)).bytes(), input.tpr.string());
}

/// Applies -replicate and -nsteps, and brings the record of the options up to date.
void applyFlags(const RunOptions& options, int ranks, System& system)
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

System loadSystem(const RunOptions& options, const Communicator& ranks, const LoadRequest& request)
{
    System system;
    ranks.onRoot([&] {
        const int rankCount = request.plannedRanks.value_or(ranks.size());
        std::vector<std::filesystem::path> files;
        system = readSystem(options, rankCount, files);
        applyFlags(options, rankCount, system);
        if (!request.hashesFiles) return;
        if (options.rerun) files.push_back(*options.rerun);
        for (const std::filesystem::path& file : files) recordFile(system.model, options.folder.resolve(file));
        for (InputFile& file : system.model.provenance.files) file.path = options.folder.asNamed(file.path);
    });
    copyFromRoot(system, ranks);
    return system;
}

Methods loadMethods(const Model& model, const Communicator& ranks)
{
    Methods methods;
    ranks.together([&] { methods = methodsOf(model); });
    return methods;
}

} // namespace halite
