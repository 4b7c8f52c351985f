#include "app/commands.hpp"

#include "app/from_root.hpp"
#include "app/load_text.hpp"
#include "core/error.hpp"
#include "io/file_access.hpp"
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

System readSystem(const InputOptions& input, int ranks)
{
    if (input.waterAtoms) checkAtomCount("-water", *input.waterAtoms, ranks);
    System system = input.waterAtoms ? waterBox(*input.waterAtoms)
                    : input.text     ? loadText(*input.text)
                                     : parseTpr(MappedFile(input.tpr).bytes(), input.tpr.string());
    if (!input.copies) return system;
    const Int3 copies = *input.copies;
    checkAtomCount("-replicate", double(system.positions.size()) * copies.x * copies.y * copies.z, ranks);
    return replicate(system, copies);
}

} // namespace

System loadSystem(const Options& options, const Communicator& ranks)
{
    System system;
    ranks.onRoot([&] {
        system = readSystem(options.input, options.command == Command::check ? options.ranksToCheck : ranks.size());
        system.model.settings.steps = options.steps.value_or(system.model.settings.steps);
    });
    copyFromRoot(system, ranks);
    return system;
}

} // namespace halite
