#include "listed/term_assignment.hpp"

#include "core/for_each.hpp"

namespace halite {
namespace {

/// A hash table from an atom's id to its slots; it may have several, one for each periodic image in the halo.
/// Slot 0 holds no atom, so 0 marks a free place. The table's size is a power of two.
HALITE_INLINE unsigned firstPlace(int id, std::size_t tableSize)
{
    const unsigned mixed = unsigned(id) * 0x9e3779b1U;
    return (mixed ^ mixed >> 15) & unsigned(tableSize - 1);
}

struct EnterSlot {
    std::span<const AtomIdentity> identities;
    std::span<const std::uint8_t> isInATerm;
    std::span<int> table;

    HALITE_INLINE void operator()(int slot) const
    {
        const AtomIdentity atom = identities[slot];
        if (atom.id < 0 || isInATerm[atom.kind] == 0) return;
        for (unsigned place = firstPlace(atom.id, table.size()); !atomic::claim(table[place], 0, slot);)
            place = (place + 1) & unsigned(table.size() - 1);
    }
};

struct TermFinder {
    BoxF box;
    Int3 periodic;
    int homeEnd;
    std::span<const Float4> xq;
    std::span<const AtomIdentity> identities;
    std::span<const int> table, templateStarts;
    std::span<const TermTemplate> templates;

    /// The slot with that image of an atom which is next to `beside`, or 0 if it is not here.
    HALITE_INLINE int slotBeside(int beside, int id) const
    {
        for (unsigned place = firstPlace(id, table.size()); table[place] != 0;
             place = (place + 1) & unsigned(table.size() - 1)) {
            const int slot = table[place];
            if (identities[slot].id != id) continue;
            const Vec3 s = box.fractional(xq[slot].xyz() - xq[beside].xyz());
            const auto isClose = [&](int d) { return periodic[d] != 0 || std::abs(s[d]) < 0.5F; };
            if (isClose(0) && isClose(1) && isClose(2)) return slot;
        }
        return 0;
    }

    /// Calls use(term, sort key) for each of this rank's terms that has its first atom in `slot`.
    template<class Use>
    HALITE_INLINE void operator()(int slot, const Use& use) const
    {
        const AtomIdentity atom = identities[slot];
        if (atom.id < 0) return;
        for (int source = templateStarts[atom.kind]; source < templateStarts[atom.kind + 1]; source++) {
            const TermTemplate& wanted = templates[source];
            AssignedTerm term{{slot, slot, slot, slot, slot}, source};
            int lowest = slot, highest = slot;
            HALITE_UNROLL
            for (int k = 1; k < mostAtomsInTerm; k++) {
                if (k < atomCountOf(wanted.kind) && lowest > 0)
                    term.slots[k] = slotBeside(term.slots[k - 1], atom.id + wanted.offsets[k]);
                lowest = std::min(lowest, term.slots[k]), highest = std::max(highest, term.slots[k]);
            }
            if (lowest > 0 && lowest < homeEnd) use(term, (highest < homeEnd ? 0 : termKindCount) + int(wanted.kind));
        }
    }
};

/// Runs twice, to count each slot's terms and then to write them. One kernel does both, so that they round alike.
struct ListTerms {
    TermFinder forEachTerm;
    std::span<int> counts; ///< empty in the second pass
    std::span<const int> starts;
    std::span<AssignedTerm> terms;
    std::span<std::uint32_t> keys;

    HALITE_INLINE void operator()(int slot) const
    {
        int found = 0;
        forEachTerm(slot, [&](const AssignedTerm& term, int key) {
            if (counts.empty()) terms[starts[slot] + found] = term, keys[starts[slot] + found] = key;
            found++;
        });
        if (!counts.empty()) counts[slot] = found;
    }
};

struct OrderTerms {
    std::span<const int> order;
    std::span<const AssignedTerm> found;
    std::span<AssignedTerm> terms;

    HALITE_INLINE void operator()(int k) const { terms[k] = found[order[k]]; }
};

} // namespace

TermAssignment::TermAssignment(const Topology& topology, Stream& stream)
    : stream_(&stream), templates_(stream.device(), "term templates"),
      templateStarts_(stream.device(), "template starts"), isInATerm_(stream.device(), "atoms in terms"),
      slotTable_(stream.device(), "slots by id"), keyStarts_(stream.device(), "term starts"),
      found_(stream.device(), "unordered terms"), terms_(stream.device(), "listed terms"), sorter_(stream.device()),
      scanner_(stream.device())
{
    std::vector<TermTemplate> templates;
    std::vector<int> starts{0};
    std::vector<std::uint8_t> isInATerm;
    for (const MoleculeType& molecule : topology.moleculeTypes) {
        const std::size_t firstKind = isInATerm.size();
        isInATerm.resize(firstKind + molecule.atoms.size());
        std::vector<std::vector<TermTemplate>> byAtom(molecule.atoms.size());
        for (const Term& term : molecule.terms) {
            TermTemplate& filed = byAtom[term.atoms[0]].emplace_back(TermTemplate{term.kind, {}, term.parameters});
            for (int k = 0; k < atomCountOf(term.kind); k++)
                filed.offsets[k] = term.atoms[k] - term.atoms[0], isInATerm[firstKind + term.atoms[k]] = 1;
        }
        for (const std::vector<TermTemplate>& own : byAtom) {
            templates.insert(templates.end(), own.begin(), own.end());
            starts.push_back(int(templates.size()));
        }
    }
    upload(stream, templates_, templates);
    upload(stream, templateStarts_, starts);
    upload(stream, isInATerm_, isInATerm);
}

void TermAssignment::fillSlotTable(const SlottedAtoms& atoms)
{
    slotTable_.resize(std::bit_ceil(atoms.identities.size() * 3 / 2));
    clear(*stream_, "search: clear", slotTable_);
    Launch launch(*stream_, "search: assign terms");
    forEach(launch, {0, atoms.identities.count()},
            EnterSlot{launch.read(atoms.identities), launch.read(isInATerm_), launch.write(slotTable_)});
}

void TermAssignment::assign(const SlottedAtoms& atoms, const Box& box, const Int3& periodic)
{
    if (templates_.size() == 0) return;
    fillSlotTable(atoms);
    const Range slots{0, atoms.identities.count()};
    const auto finder = [&](Launch& launch) {
        return TermFinder{box.as<float>(),
                          periodic,
                          atoms.slots.local.end,
                          launch.read(atoms.xq),
                          launch.read(atoms.identities),
                          launch.read(slotTable_),
                          launch.read(templateStarts_),
                          launch.read(templates_)};
    };
    {
        Launch launch(*stream_, "search: assign terms");
        forEach(launch, slots, ListTerms{finder(launch), launch.write(scanner_.counts(slots.size()))});
    }
    const int count = scanner_.scan(*stream_);
    found_.resize(count), terms_.resize(count), sorter_.keys().resize(count);
    {
        Launch launch(*stream_, "search: assign terms");
        forEach(launch, slots,
                ListTerms{.forEachTerm = finder(launch),
                          .starts = launch.read(scanner_.starts()),
                          .terms = launch.write(found_),
                          .keys = launch.write(sorter_.keys())});
    }
    constexpr int keyCount = 2 * termKindCount;
    sorter_.sort(*stream_, keyCount);
    sorter_.findStarts(*stream_, keyCount, keyStarts_);
    {
        Launch launch(*stream_, "search: assign terms");
        forEach(launch, {0, count},
                OrderTerms{launch.read(sorter_.order()), launch.read(found_), launch.write(terms_)});
    }
    const int localEnd = download(*stream_, keyStarts_)[termKindCount];
    ranges_ = {{0, localEnd}, {localEnd, count}};
}

} // namespace halite
