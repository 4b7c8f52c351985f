#include "app/commands.hpp"

#include "app/load_text.hpp"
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

System loadTpr(const std::filesystem::path& path, const Communicator& ranks)
{
    std::vector<std::byte> bytes;
    ranks.onRoot([&] { bytes = readFile(path); });
    ranks.broadcast(bytes);
    System system;
    ranks.together([&] { system = parseTpr(bytes, path.string()); });
    return system;
}

} // namespace

System loadSystem(const Options& options, const Communicator& ranks)
{
    const InputOptions& input = options.input;
    const int rankCount = options.command == Command::check ? options.ranksToCheck : ranks.size();
    System system;
    if (!input.waterAtoms) system = input.text ? loadText(*input.text, ranks) : loadTpr(input.tpr, ranks);
    ranks.together([&] {
        if (input.waterAtoms) {
            checkAtomCount("-water", *input.waterAtoms, rankCount);
            system = waterBox(*input.waterAtoms);
        }
        if (!input.copies) return;
        const Int3 copies = *input.copies;
        checkAtomCount("-replicate", double(system.positions.size()) * copies.x * copies.y * copies.z, rankCount);
        system = replicate(system, copies);
    });
    system.model.settings.steps = options.steps.value_or(system.model.settings.steps);
    return system;
}

} // namespace halite
