#include "core/forces/id_table.hpp"

#include "core/device/for_each.hpp"

namespace halite {
namespace {

struct Enter {
    IdLookup table;
    std::span<const std::uint8_t> isWanted;
    std::span<int> places;

    HALITE_INLINE void operator()(int index) const
    {
        const AtomIdentity atom = table.identities[index];
        if (atom.id < 0 || isWanted[atom.moltypeAtom] == 0) return;
        for (unsigned place = table.firstPlace(atom.id); !atomic::claim(places[place], 0, index + 1);)
            place = table.nextPlace(place);
    }
};

} // namespace

IdTable::IdTable(Stream& stream, const std::vector<std::uint8_t>& isWanted)
    : stream_(&stream), isWanted_(uploaded(stream, "moltype atoms found by id", isWanted)),
      places_(stream.device(), "atoms by id")
{
}

void IdTable::fill(const Buffer<AtomIdentity>& first, const Buffer<AtomIdentity>* second)
{
    first_ = &first;
    second_ = second;
    const std::size_t atoms = first.size() + (second ? second->size() : 0);
    places_.resize(std::bit_ceil(atoms * 3 / 2 + 1));
    clear(*stream_, "search: clear", places_);
    Launch launch(*stream_, "search: index by id");
    forEach(launch, {0, int(atoms)}, Enter{lookup(launch), launch.read(isWanted_), launch.write(places_)});
}

IdLookup IdTable::lookup(Launch& launch) const
{
    return {launch.read(places_),
            {launch.read(*first_), second_ ? launch.read(*second_) : std::span<const AtomIdentity>()}};
}

} // namespace halite
