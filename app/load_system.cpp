#include "app/commands.hpp"

#include "core/error.hpp"
#include "io/input/read_file.hpp"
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

} // namespace

System loadSystem(const Options& options, const Communicator& ranks)
{
    const InputOptions& input = options.input;
    std::vector<std::byte> bytes;
    ranks.together([&] {
        if (input.text) throw InputError("-conf", "text input is not built; make a .tpr with gmx grompp");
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

} // namespace halite
