#include "listed/term_assignment.hpp"

#include "physics/listed_terms.hpp"

namespace halite {
namespace {

struct TermFinder {
    BoxF box;
    Int3 periodic;
    int homeEnd;
    bool sortsByKind;
    /// If so, every term is this rank's, and is listed with its first slot alone. A thread for each term then finds the
    /// others, which is faster than a thread for each atom.
    bool hasWholeSystem;
    std::span<const Float4> xq;
    IdLookup slots;
    std::span<const int> templateStarts;
    std::span<const TermTemplate> templates;

    /// The slot with that image of an atom which is next to `beside`, or -1 if it is not here.
    HALITE_INLINE int slotBeside(int beside, int id) const
    {
        return slots.find(id, [&](int slot) {
            const Vec3 s = box.fractional(xq[slot].xyz() - xq[beside].xyz());
            const auto isClose = [&](int d) { return periodic[d] != 0 || std::abs(s[d]) < 0.5F; };
            return isClose(0) && isClose(1) && isClose(2);
        });
    }

    /// Finds the slots of a term that has only its first. That of an atom which is not here is -1.
    HALITE_INLINE AssignedTerm completed(AssignedTerm term) const
    {
        const TermTemplate& wanted = templates[term.source];
        const int firstId = slots.identities[term.slots[0]].id;
        HALITE_UNROLL
        for (int k = 1; k < mostAtomsInTerm; k++)
            if (k < atomCountOf(wanted.kind))
                term.slots[k] = term.slots[k - 1] < 0 ? -1 : slotBeside(term.slots[k - 1], firstId + wanted.offsets[k]);
        return term;
    }

    /// Calls use(term, sort key) for each of this rank's terms that has its first atom in `slot`.
    template<class Use>
    HALITE_INLINE void operator()(int slot, const Use& use) const
    {
        const AtomIdentity atom = slots.identities[slot];
        if (atom.id < 0) return;
        for (int source = templateStarts[atom.moltypeAtom]; source < templateStarts[atom.moltypeAtom + 1]; source++) {
            AssignedTerm term{{slot, slot, slot, slot, slot}, source};
            if (!hasWholeSystem) term = completed(term);
            int lowest = slot, highest = slot;
            HALITE_UNROLL
            for (const int other : term.slots) {
                lowest = std::min(lowest, other);
                highest = std::max(highest, other);
            }
            if (lowest > 0 && lowest < homeEnd)
                use(term, (highest < homeEnd ? 0 : termKindCount) + (sortsByKind ? int(templates[source].kind) : 0));
        }
    }
};

struct CompleteTerm {
    TermFinder finder;
    std::span<AssignedTerm> terms;

    HALITE_INLINE void operator()(int index) const { terms[index] = finder.completed(terms[index]); }
};

struct CountLongTerm {
    const BoxGeometry* geometry;
    std::span<const AssignedTerm> terms;
    std::span<const TermTemplate> templates;
    std::span<const Float4> xq;
    float distance;

    HALITE_INLINE void operator()(int index, double& count) const
    {
        const AssignedTerm& term = terms[index];
        for (int a = 1; a < atomCountOf(templates[term.source].kind); a++)
            for (int b = 0; b < a; b++)
                if (norm(geometry->images.nearest(xq[term.slots[a]].xyz() - xq[term.slots[b]].xyz())) > distance)
                    count++;
    }
};

std::vector<std::uint8_t> moltypeAtomsInTerms(const Topology& topology, const std::vector<std::vector<Term>>& terms)
{
    std::vector<std::uint8_t> isInATerm;
    for (std::size_t type = 0; type < terms.size(); type++) {
        const std::size_t firstMoltypeAtom = isInATerm.size();
        isInATerm.resize(firstMoltypeAtom + topology.moleculeTypes[type].atoms.size());
        for (const Term& term : terms[type])
            for (int k = 0; k < atomCountOf(term.kind); k++) isInATerm[firstMoltypeAtom + term.atoms[k]] = 1;
    }
    return isInATerm;
}

} // namespace

TermAssignment::TermAssignment(const Topology& topology, const std::vector<std::vector<Term>>& terms, Stream& stream)
    : stream_(stream), templates_(stream.device(), "term templates"),
      templateStarts_(stream.device(), "template starts"), slots_(stream, moltypeAtomsInTerms(topology, terms)),
      terms_(stream, "listed terms", "search: assign terms"), longTerms_(stream.device(), "long terms", 1)
{
    std::vector<TermTemplate> templates;
    std::vector<int> starts{0};
    const auto counts = topology.moleculeCounts();
    for (std::size_t type = 0; type < terms.size(); type++) {
        inSystem_ += counts[type] * std::int64_t(terms[type].size());
        std::vector<std::vector<TermTemplate>> byAtom(topology.moleculeTypes[type].atoms.size());
        for (const Term& term : terms[type]) {
            TermTemplate& filed =
                byAtom[term.atoms[0]].emplace_back(TermTemplate{term.kind, {}, prepared(term.kind, term.parameters)});
            for (int k = 0; k < atomCountOf(term.kind); k++) filed.offsets[k] = term.atoms[k] - term.atoms[0];
        }
        for (const std::vector<TermTemplate>& own : byAtom) {
            templates.insert(templates.end(), own.begin(), own.end());
            starts.push_back(int(templates.size()));
        }
    }
    upload(stream, templates_, templates);
    upload(stream, templateStarts_, starts);
}

TermCount TermAssignment::assign(const SlottedAtoms& atoms, const Box& box, const Int3& periodic)
{
    if (templates_.size() == 0) return {};
    slots_.fill(atoms.identities);
    const bool hasWholeSystem = periodic == Int3{1, 1, 1};
    const auto finderFor = [&](Launch& launch) {
        return TermFinder{box.as<float>(),        periodic,
                          atoms.slots.local.end,  !atoms.xq.device().isCpu(),
                          hasWholeSystem,         launch.read(atoms.xq),
                          slots_.lookup(launch),  launch.read(templateStarts_),
                          launch.read(templates_)};
    };
    terms_.fill(atoms.identities.count(), hasWholeSystem, finderFor);
    terms_.sortByKey(2 * termKindCount);
    if (hasWholeSystem) {
        Launch launch(stream_, "search: assign terms");
        forEach(launch, {0, terms_.count()}, CompleteTerm{finderFor(launch), launch.write(terms_.values())});
    }
    const int localEnd = hasWholeSystem ? terms_.count() : terms_.keyStarts(2 * termKindCount)[termKindCount];
    ranges_ = {{0, localEnd}, {localEnd, terms_.count()}};
    return {terms_.count(), inSystem_};
}

bool TermAssignment::hasTermLongerThan(double distance, Stream& stream, const SlottedAtoms& atoms,
                                       const StepParameters& parameters)
{
    if (terms().count() == 0) return false;
    clear(stream, "search: assign terms", longTerms_);
    {
        Launch launch(stream, "search: assign terms");
        sumEach(launch, {0, terms().count()},
                CountLongTerm{parameters.geometry(launch), launch.read(terms()), launch.read(templates()),
                              launch.read(atoms.xq), float(distance)},
                launch.accumulate(longTerms_));
    }
    return download(stream, longTerms_).front() > 0;
}

} // namespace halite
