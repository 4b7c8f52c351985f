#include "md/constraints/lincs.hpp"

#include <limits>

namespace halite {

struct Lincs::View {
    std::span<const NetworkNode> nodes;
    std::span<const NetworkEdge> edges;
    std::span<EdgeState> states;
    std::span<Vec3> nextPulls;

    /// Takes termOf(edge, state) for the next term of the series on each of a node's edges.
    template<class TermOf>
    HALITE_INLINE void advance(const NetworkNode& node, bool trianglesAlone, bool trianglesNext,
                               const TermOf& termOf) const
    {
        Vec3 pull{};
        for (int k = node.edges.begin; k < node.edges.end; k++) {
            const NetworkEdge edge = edges[k];
            if (trianglesAlone && !edge.isInTriangle) continue;
            EdgeState state = states[k];
            state.term = termOf(edge, state);
            state.multiplier += state.term;
            states[k] = state;
            if (!trianglesNext || edge.isInTriangle) pull += state.term * state.direction;
        }
        nextPulls[node.atom] = node.invMass * pull;
    }
};

namespace {

using View = Lincs::View;

struct InverseMasses {
    std::span<const GroupRule> rules;
    FreeAxes freeAxes;

    /// An atom that is frozen along some axes alone counts as free, and is held back afterwards.
    HALITE_INLINE float operator()(AtomIdentity atom) const
    {
        return norm2(freeAxes(atom)) == 0 ? 0 : rules[atom.moltypeAtom].invMass[0];
    }
};

struct FindEdges {
    IdLookup atoms;
    InverseMasses invMassOf;
    std::span<const int> constraintStarts;
    std::span<const AtomConstraint> constraints;
    std::span<int> missing;

    template<class Use>
    HALITE_INLINE void operator()(int atom, const Use& use) const
    {
        const AtomIdentity own = atoms.identities[atom];
        const Range mine{constraintStarts[own.moltypeAtom], constraintStarts[own.moltypeAtom + 1]};
        if (mine.empty() || atoms.find(own.id) != atom) return; // a guest may have come by several links
        for (int k = mine.begin; k < mine.end; k++) {
            const int other = atoms.find(own.id + constraints[k].offset);
            if (other < 0 && std::size_t(atom) < atoms.identities.first.size()) atomic::add(missing[0], 1);
            const float invMass = other < 0 ? 0 : invMassOf(own) + invMassOf(atoms.identities[other]);
            if (invMass > 0) use(NetworkEdge{other, constraints[k].length, 1 / invMass, constraints[k].isInTriangle});
        }
    }
};

struct FindNode {
    IdLookup atoms;
    InverseMasses invMassOf;
    std::span<const int> edgeStarts;

    template<class Use>
    HALITE_INLINE void operator()(int atom, const Use& use) const
    {
        if (const Range edges{edgeStarts[atom], edgeStarts[atom + 1]}; !edges.empty())
            use(NetworkNode{atom, invMassOf(atoms.identities[atom]), edges});
    }
};

struct Aim {
    View network;
    const BoxGeometry* geometry;
    Joined<const Vec3> x;

    HALITE_INLINE void operator()(int index) const
    {
        const NetworkNode node = network.nodes[index];
        for (int k = node.edges.begin; k < node.edges.end; k++) {
            const Vec3 bond = geometry->box.nearestImage(x[node.atom] - x[network.edges[k].other]);
            network.states[k].direction = inverseSqrt(norm2(bond)) * bond;
        }
    }
};

struct StartSeries {
    View network;
    int pass;
    bool isLastPass;
    const BoxGeometry* geometry;
    Joined<const Vec3> x;
    std::span<const AtomIdentity> homeIdentities;
    FaultReporter report;

    HALITE_INLINE void operator()(int index) const
    {
        const NetworkNode node = network.nodes[index];
        bool found = true;
        network.advance(node, false, false, [&](const NetworkEdge& edge, EdgeState& state) {
            const Vec3 bond = x[node.atom] - x[edge.other];
            state.multiplier = 0;
            if (isLastPass && std::size_t(node.atom) < homeIdentities.size())
                report.checkRotation(state.direction, (1 / edge.length) * geometry->box.nearestImage(bond),
                                     homeIdentities[node.atom].id);
            return edge.reducedMass * (pass < 0 ? dot(state.direction, bond)
                                                : lincsExcess(pass, state.direction, geometry->box.nearestImage(bond),
                                                              edge.length, found));
        });
        if (!found && std::size_t(node.atom) < homeIdentities.size())
            report(Fault::constraintFailed, homeIdentities[node.atom].id);
    }
};

/// Triangles converge slowly, so the series goes on for as many terms again among them alone.
struct ContinueSeries {
    View network;
    std::span<const Vec3> pulls;
    bool trianglesAlone, trianglesNext;

    HALITE_INLINE void operator()(int index) const
    {
        const NetworkNode node = network.nodes[index];
        network.advance(node, trianglesAlone, trianglesNext, [&](const NetworkEdge& edge, const EdgeState& state) {
            return state.term - edge.reducedMass * dot(state.direction, pulls[node.atom] - pulls[edge.other]);
        });
    }
};

struct Displace {
    View network;
    std::span<const AtomIdentity> identities;
    FreeAxes freeAxes;
    std::span<Vec3> x, v;
    float velocityGain, forceGain, longest;
    FaultReporter report;

    template<class... Virial>
    HALITE_INLINE void operator()(int index, Virial&... virial) const
    {
        const NetworkNode node = network.nodes[index];
        if (std::size_t(node.atom) >= identities.size()) return;
        Vec3 pull{};
        for (int k = node.edges.begin; k < node.edges.end; k++) {
            const EdgeState state = network.states[k];
            pull += state.multiplier * state.direction;
            // Each end books half of its bond's virial.
            ((virial +=
              (forceGain * state.multiplier * network.edges[k].length / 4 * outer(state.direction, state.direction))
                  .template as<double>()),
             ...);
        }
        const Vec3 displacement = scaled(freeAxes(identities[node.atom]), -node.invMass * pull);
        if (!(norm(displacement) < longest)) {
            report(Fault::constraintFailed, identities[node.atom].id);
            return;
        }
        x[node.atom] += displacement;
        if (velocityGain != 0) v[node.atom] += velocityGain * displacement;
    }
};

struct AddErrors {
    View network;
    const BoxGeometry* geometry;
    Joined<const Vec3> x;
    IdLookup atoms;

    HALITE_INLINE void operator()(int index, ConstraintErrors& errors) const
    {
        const NetworkNode node = network.nodes[index];
        if (std::size_t(node.atom) >= x.first.size()) return;
        for (const NetworkEdge& edge : network.edges.subspan(node.edges.begin, node.edges.size()))
            if (atoms.identities[node.atom].id < atoms.identities[edge.other].id)
                errors.add(geometry->box.nearestImage(x[node.atom] - x[edge.other]), edge.length);
    }
};

} // namespace

Lincs::Lincs(const ConstraintTable& table, LincsAccuracy accuracy, HomeAtoms& home, const StepParameters& parameters,
             double groupRadius, const Buffer<GroupRule>& rules, const Buffer<Vec3>& freeAxes)
    : home_(home), parameters_(parameters), accuracy_(accuracy), hasTriangles_(table.hasTriangles), rules_(rules),
      freeAxes_(freeAxes), halo_(home, parameters, table.halo, groupRadius),
      constraintStarts_(uploaded(home.stream(), "constraint starts", table.starts)),
      constraints_(uploaded(home.stream(), "constraints", table.constraints)),
      edges_(home.stream(), "network edges", "search: constraints"),
      nodes_(home.stream(), "network nodes", "search: constraints"), states_(home.stream().device(), "LINCS terms"),
      pulls_(home.stream().device(), "LINCS pulls"), nextPulls_(home.stream().device(), "LINCS pulls")
{
}

void Lincs::plan()
{
    if (isEmpty()) return;
    const auto masses = [&](Launch& launch) {
        return InverseMasses{launch.read(rules_), FreeAxes{launch.read(freeAxes_)}};
    };
    halo_.plan("constraint", [&] {
        edges_.fill(home_.count() + halo_.count(), [&](Launch& launch) {
            return FindEdges{halo_.lookup(launch), masses(launch), launch.read(constraintStarts_),
                             launch.read(constraints_), launch.accumulate(halo_.missing())};
        });
    });
    const int atoms = home_.count() + halo_.count();
    nodes_.fill(atoms, [&](Launch& launch) {
        return FindNode{halo_.lookup(launch), masses(launch), launch.read(edges_.starts())};
    });
    states_.resize(edges_.count());
    pulls_.resize(atoms);
    nextPulls_.resize(atoms);
}

View Lincs::view(Launch& launch)
{
    return {launch.read(nodes_.values()), launch.read(edges_.values()), launch.write(states_),
            launch.write(nextPulls_)};
}

void Lincs::aim()
{
    if (isEmpty()) return;
    halo_.fetch(home_.positions());
    if (nodes_.count() == 0) return;
    Launch launch(home_.stream(), "LINCS directions");
    forEach(launch, {0, nodes_.count()},
            Aim{view(launch), parameters_.geometry(launch), halo_.withFetched(launch, home_.positions())});
}

void Lincs::correct(Buffer<Vec3>& positions, const CorrectionEffects& effects)
{
    for (int pass = 0; pass <= accuracy_.iterations && !isEmpty(); pass++) runPass(pass, positions, effects);
}

void Lincs::project(Buffer<Vec3>& motion, const CorrectionEffects& effects)
{
    if (!isEmpty()) runPass(-1, motion, effects);
}

void Lincs::sumErrors(Buffer<ConstraintErrors>& errors)
{
    if (isEmpty()) return;
    halo_.fetch(home_.positions());
    if (nodes_.count() == 0) return;
    Launch launch(home_.stream(), "constraint errors");
    sumEach(launch, {0, nodes_.count()},
            AddErrors{view(launch), parameters_.geometry(launch), halo_.withFetched(launch, home_.positions()),
                      halo_.lookup(launch)},
            launch.accumulate(errors));
}

void Lincs::runPass(int pass, Buffer<Vec3>& positions, const CorrectionEffects& effects)
{
    halo_.fetch(positions);
    const Range nodes{0, nodes_.count()};
    if (nodes.empty()) return;
    Launch launch(home_.stream(), "LINCS");
    const auto identities = launch.read(home_.identities());
    const FaultReporter report = effects.faults ? effects.faults->reporter(launch) : FaultReporter{};
    forEach(launch, nodes,
            StartSeries{view(launch), pass, pass == accuracy_.iterations, parameters_.geometry(launch),
                        halo_.withFetched(launch, positions), identities, report});
    for (int term = 1; term <= accuracy_.order * (hasTriangles_ ? 2 : 1); term++) {
        std::swap(pulls_, nextPulls_);
        forEach(launch, nodes,
                ContinueSeries{view(launch), launch.read(pulls_), term > accuracy_.order, term >= accuracy_.order});
    }
    const Displace displace{view(launch),
                            identities,
                            FreeAxes{launch.read(freeAxes_)},
                            launch.write(positions),
                            launch.write(home_.velocities()),
                            effects.velocityGain,
                            effects.forceGain,
                            pass < 0 ? std::numeric_limits<float>::max() : longestMove,
                            report};
    forEach(launch, nodes, displace, effects.virial);
}

} // namespace halite
