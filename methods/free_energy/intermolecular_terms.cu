// Terms whose atoms may be on any ranks: those between molecules, and distance restraints of several pairs. Every rank
// gets the positions of all those atoms, and works out the forces on its own.
#include "methods/free_energy/providers.hpp"

#include "comm/device_sum.hpp"
#include "core/forces/atom_selection.hpp"
#include "core/forces/foreign_energies.hpp"
#include "methods/free_energy/term_in_states.hpp"

namespace halite {
namespace {

struct IntermolecularTerm {
    TermInStates source;
    std::array<int, mostAtomsInTerm> members; ///< its atoms' places in the selection
    std::array<int, 2> firstIds;
    Range averagedWith; ///< the terms of its distance restraint, itself among them; empty if it is not averaged
};

/// An atom's part in a term.
struct Role {
    int term, place;
};

struct SharePosition {
    std::span<const SelectedAtom> selected;
    std::span<const Vec3> positions;
    std::span<double> shared;

    HALITE_INLINE void operator()(int item) const
    {
        const auto [atom, member] = selected[item];
        for (int d = 0; d < 3; d++) shared[3 * member + d] = positions[atom][d];
    }
};

/// Its items are the selected home atoms. A term's energy is booked by its first atom.
struct IntermolecularView {
    TermEvaluator evaluate;
    const BoxGeometry* geometry;
    std::span<const SelectedAtom> selected;
    std::span<const int> roleStarts;
    std::span<const Role> roles;
    std::span<const IntermolecularTerm> terms;
    std::span<const double> shared;

    HALITE_INLINE TermVectors<float> atomsOf(const IntermolecularTerm& term) const
    {
        return wholeTerm(term.source.kind, geometry->images, [&](int k) {
            const int first = 3 * term.members[k];
            return Vec3{float(shared[first]), float(shared[first + 1]), float(shared[first + 2])};
        });
    }

    /// The distance that a restraint of these pairs acts on.
    HALITE_INLINE float meanDistanceOf(Range pairs) const
    {
        float sum = 0;
        for (int pair = pairs.begin; pair < pairs.end; pair++) sum += 1 / cube(norm2(atomsOf(terms[pair])[1]));
        return inverseSqrt(std::cbrt(sum));
    }

    /// Calls use(term, its atoms, this atom's place in it) for each term of an atom.
    template<class Use>
    HALITE_INLINE void forEachTerm(int item, const Use& use) const
    {
        const int member = selected[item].member;
        for (int role = roleStarts[member]; role < roleStarts[member + 1]; role++) {
            const IntermolecularTerm& term = terms[roles[role].term];
            use(term, atomsOf(term), roles[role].place);
        }
    }

    /// For addForeignEnergies().
    HALITE_INLINE double operator()(int item, const Lambdas& there, const Lambdas& here) const
    {
        double sum = 0;
        forEachTerm(item, [&](const IntermolecularTerm& term, const TermVectors<float>& x, int place) {
            if (place == 0) sum += evaluate.difference(term.source, x, there, here);
        });
        return sum;
    }

    HALITE_INLINE Lambdas derivativesAt(int item, const Lambdas& there) const
    {
        Lambdas derivatives;
        forEachTerm(item, [&](const IntermolecularTerm& term, const TermVectors<float>& x, int place) {
            if (place == 0) evaluate.addDerivatives(derivatives.values, term.source, x, there);
        });
        return derivatives;
    }
};

struct SetForce {
    IntermolecularView in;
    const Lambdas* lambdas;
    std::span<Vec3> forces;
    ForceFaultReporter report;

    HALITE_INLINE void operator()(int item) const { set(item, nullptr); }
    HALITE_INLINE void operator()(int item, LambdaTermSums& sums) const { set(item, &sums); }

    HALITE_INLINE void set(int item, LambdaTermSums* sums) const
    {
        Vec3 force{};
        in.forEachTerm(item, [&](const IntermolecularTerm& term, const TermVectors<float>& x, int place) {
            LambdaTermSums* const own = place == 0 ? sums : nullptr;
            force += (term.averagedWith.empty() ? single(term, x, own) : averaged(term, x, own)).forces[place];
        });
        forces[in.selected[item].index] = force;
    }

    HALITE_INLINE TermResult<float> single(const IntermolecularTerm& term, const TermVectors<float>& x,
                                           LambdaTermSums* sums) const
    {
        checkRange(report, term.source.kind, term.source.a, x, [&](int k) { return term.firstIds[k]; });
        const TermResult<float> result = in.evaluate(term.source, x, *lambdas);
        if (sums) in.evaluate.addTo(*sums, term.source, x, *lambdas, result);
        return result;
    }

    HALITE_INLINE TermResult<float> averaged(const IntermolecularTerm& term, const TermVectors<float>& x,
                                             LambdaTermSums* sums) const
    {
        const float mean = in.meanDistanceOf(term.averagedWith);
        const TermResult<float> result = averagedRestraint(term.source.a, x, mean);
        if (!sums) return result;
        sums->energies[int(TermKind::distanceRestraint)] += result.energy;
        sums->energies[violationIndex] += violation(term.source.a, mean) / float(term.averagedWith.size());
        sums->virial += virialOf(x, result);
        return result;
    }
};

struct IntermolecularTables {
    IntermolecularTables(const Model& model, const std::vector<Term>& given)
    {
        const Topology& topology = model.topology;
        for (const Term& term : given)
            ids.insert(ids.end(), term.atoms.begin(), term.atoms.begin() + atomCountOf(term.kind));
        std::ranges::sort(ids);
        ids.erase(std::ranges::unique(ids).begin(), ids.end());

        std::vector<std::vector<Role>> byMember(ids.size());
        Range restraint; // the latest one of several pairs
        for (const Term& term : given) {
            if (const int number = int(terms.size()); term.isAveraged() && number >= restraint.end)
                restraint = {number, number + int(term.parameters[AveragingPlace::pairCount])};
            IntermolecularTerm filed{
                .source = TermInStates::of(model, term, topology.atomAt(term.atoms[0]), topology.atomAt(term.atoms[1])),
                .firstIds = {term.atoms[0], term.atoms[1]},
                .averagedWith = term.isAveraged() ? restraint : Range{}};
            for (int k = 0; k < atomCountOf(term.kind); k++) {
                filed.members[k] = int(std::ranges::lower_bound(ids, term.atoms[k]) - ids.begin());
                byMember[filed.members[k]].push_back({int(terms.size()), k});
            }
            terms.push_back(filed);
        }
        for (const std::vector<Role>& own : byMember) {
            roles.insert(roles.end(), own.begin(), own.end());
            roleStarts.push_back(int(roles.size()));
        }
    }

    std::vector<int> ids, roleStarts{0};
    std::vector<Role> roles;
    std::vector<IntermolecularTerm> terms;
};

class IntermolecularTerms final : public ForceProvider {
public:
    IntermolecularTerms(const ProviderSetup& setup, const IntermolecularTables& tables)
        : stream_(std::make_unique<Stream>(setup.parameters.device(), "intermolecular", Stream::Priority::high)),
          hasRanges_(setup.model.topology.hasTerm(hasRange)), evaluator_(setup.model, setup.split),
          selection_(*stream_, tables.ids), overRanks_(setup.routes, *stream_, 3 * int(tables.ids.size())),
          roleStarts_(uploaded(*stream_, "intermolecular role starts", tables.roleStarts)),
          roles_(uploaded(*stream_, "intermolecular roles", tables.roles)),
          terms_(uploaded(*stream_, "intermolecular terms", tables.terms)),
          tableCubics_(uploaded(*stream_, "bonded tables", setup.model.topology.tableCubics)),
          shared_(stream_->device(), "intermolecular positions", 3 * tables.ids.size()),
          forces_(stream_->device(), "intermolecular forces"), sums_(reserveLambdaTermSums(setup.sums))
    {
    }

    Needs needs() const override { return {.ownStream = stream_.get(), .clock = true, .faults = hasRanges_}; }

    void onRepartition(const RepartitionContext& context) override
    {
        selection_.update(context.home.identities, context.home.count());
        forces_.resize(context.home.count());
        clear(*stream_, "clear forces", forces_);
    }

    void start(const ForceContext& context) override
    {
        if (3 * selection_.atoms().size() < shared_.size()) clear(*stream_, "clear sums", shared_);
        {
            Launch launch(*stream_, "intermolecular terms");
            forEach(
                launch, {0, selection_.atoms().count()},
                SharePosition{launch.read(selection_.atoms()), launch.read(context.positions), launch.write(shared_)});
        }
        overRanks_.start(shared_);
    }

    void finish(const ForceContext& context) override
    {
        overRanks_.finish(shared_);
        const Range atoms{0, selection_.atoms().count()};
        if (atoms.empty()) return;
        Launch launch(*stream_, "intermolecular terms");
        const IntermolecularView view{evaluator_.with(launch.read(tableCubics_)),
                                      context.parameters.geometry(launch),
                                      launch.read(selection_.atoms()),
                                      launch.read(roleStarts_),
                                      launch.read(roles_),
                                      launch.read(terms_),
                                      launch.read(shared_)};
        forEach(
            launch, atoms,
            SetForce{view, context.parameters.lambdas(launch), launch.write(forces_), context.faultReporter(launch)},
            sums_.in(context.sums));
        addForeignEnergies(launch, atoms, view, context);
    }

    const Buffer<Vec3>* forces() const override { return &forces_; }

private:
    std::unique_ptr<Stream> stream_;
    bool hasRanges_;
    TermEvaluator evaluator_;
    AtomSelection selection_;
    DeviceSum overRanks_;
    Buffer<int> roleStarts_; ///< by member of the selection
    Buffer<Role> roles_;
    Buffer<IntermolecularTerm> terms_;
    Buffer<Float4> tableCubics_;
    Buffer<double> shared_; ///< the members' positions; each rank gives 0 for those that it lacks
    Buffer<Vec3> forces_;
    SumSlot<LambdaTermSums> sums_;
};

} // namespace

std::unique_ptr<ForceProvider> makeIntermolecularTerms(const ProviderSetup& setup, const std::vector<Term>& terms)
{
    return std::make_unique<IntermolecularTerms>(setup, IntermolecularTables(setup.model, terms));
}

} // namespace halite
