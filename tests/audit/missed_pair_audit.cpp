#include "tests/audit/missed_pair_audit.hpp"

#include "core/base/units.hpp"
#include "physics/electrostatics.hpp"
#include "physics/lennard_jones.hpp"

#include <algorithm>
#include <map>

namespace halite {
namespace {

using AtomPair = std::pair<int, int>;

/// The two interactions have a cut-off and a list radius each.
enum class Interaction : std::uint8_t { coulomb, lennardJones };

/// For each atom, the higher ids that the list pairs it with, in an image that is near the cut-off or within it.
std::vector<std::vector<int>> listedPairs(const Simulation& simulation, Interaction interaction,
                                          const std::vector<Vec3>& x, float reach)
{
    const PairList& list = simulation.pairs().list(Locality::local);
    Stream stream(list.masks.device(), "audit");
    const auto atoms = download(stream, simulation.pairs().grid().atoms().identities);
    const auto entries = download(stream, list.innerEntries);
    const auto masks = download(stream, list.masks);
    const Shifts shifts = shiftVectors(simulation.box());
    std::vector<std::vector<int>> partners(x.size());
    for (const Row& row : download(stream, list.innerRows))
        for (int k = 0; k < int(interaction == Interaction::coulomb ? row.chargeEnd : row.size); k++) {
            const Entry entry = entries[row.firstEntry() + k];
            const int j = atoms[slotOf(entry)].id,
                      counted = (k < int(row.maskedEnd) ? masks[row.firstMask + k] : allPairs) >> clusterSize;
            for (int place = 0; place < clusterSize; place++) {
                const int i = atoms[row.cluster * clusterSize + place].id;
                if (i >= 0 && j >= 0 && (counted >> place & 1) != 0 &&
                    norm2(x[i] - x[j] - shifts[shiftOf(entry)].xyz()) < reach * reach)
                    partners[std::min(i, j)].push_back(std::max(i, j));
            }
        }
    return partners;
}

class PairEffects {
public:
    PairEffects(const Model& model, const Split& split)
        : topology_(model.topology), s_(model.settings.interactions), split_(split), beta_(ewaldBeta(s_))
    {
        topology_.forEachMolecule([&](int type, int /*first*/) {
            for (const Atom& atom : topology_.moleculeTypes[type].atoms) atoms_.push_back(&atom);
        });
    }

    bool has(Interaction interaction, AtomPair pair) const
    {
        const Atom &a = *atoms_[pair.first], &b = *atoms_[pair.second];
        if (interaction == Interaction::coulomb) return a.charge != 0 && b.charge != 0;
        return topology_.lj(a.ljType, b.ljType).c6 != 0 || topology_.lj(a.ljType, b.ljType).c12 != 0;
    }

    PairTerm<double> lj(AtomPair pair, double r) const
    {
        const LjPair& c = topology_.lj(atoms_[pair.first]->ljType, atoms_[pair.second]->ljType);
        return modifiedLj(ljModifier(s_), c, r);
    }

    double energy(Interaction interaction, AtomPair pair, double r) const
    {
        if (interaction == Interaction::lennardJones) return lj(pair, r).energy;
        return coulombFactor(s_) * atoms_[pair.first]->charge * atoms_[pair.second]->charge *
               shortRangeCoulomb(s_, split_, beta_, r).energy;
    }

private:
    const Topology& topology_;
    const InteractionSettings& s_;
    Split split_;
    double beta_;
    std::vector<const Atom*> atoms_;
};

struct Census {
    std::int64_t pairs = 0;
    std::map<AtomPair, double> missed; ///< with their distances
};

Census takeCensus(const Simulation& simulation, Interaction interaction, const PairEffects& effects)
{
    const std::vector<Vec3> x = simulation.home().gather(simulation.home().positions());
    const InteractionSettings& settings = simulation.model().settings.interactions;
    const auto cutoff = float(interaction == Interaction::coulomb ? realSpaceCutoff(settings, simulation.plan().split())
                                                                  : settings.vdwCutoff);
    const Vec3d widths = faceDistances(simulation.box());
    HALITE_ASSERT(2 * cutoff < std::min({widths.x, widths.y, widths.z}));
    const auto listed = listedPairs(simulation, interaction, x, 1.001F * cutoff);

    // With fractional coordinates as 32-bit integers, a difference wraps to the nearest image by itself.
    const int atoms = int(x.size());
    std::array<std::vector<std::uint32_t>, 3> s;
    for (const Vec3& position : x)
        for (int d = 0; d < 3; d++)
            s[d].push_back(std::uint32_t(std::llrint(0x1p32 * simulation.box().fractional(position.as<double>())[d])));
    const BoxF box = simulation.box().as<float>();
    Census census;
#pragma omp parallel
    {
        std::vector<float> r2(atoms);
#pragma omp for schedule(dynamic, 16)
        for (int i = 0; i < atoms; i++) {
            for (int j = i + 1; j < atoms; j++)
                r2[j] = 0x1p-64F * norm2(box.cartesian({float(int(s[0][i] - s[0][j])), float(int(s[1][i] - s[1][j])),
                                                        float(int(s[2][i] - s[2][j]))}));
            const auto inRange =
                std::count_if(r2.begin() + i + 1, r2.end(), [&](float value) { return value < cutoff * cutoff; });
            for (const int j : listed[i]) r2[j] = cutoff * cutoff;
#pragma omp atomic
            census.pairs += inRange;
            for (int j = i + 1; j < atoms; j++)
                if (r2[j] < cutoff * cutoff && effects.has(interaction, {i, j})) {
#pragma omp critical
                    census.missed[{i, j}] = std::sqrt(r2[j]);
                }
        }
    }
    return census;
}

} // namespace

AuditResult auditPairList(Simulation& simulation, int steps)
{
    const Model& model = simulation.model();
    const PairEffects effects(model, simulation.plan().split());
    const double atomPicoseconds = model.topology.atomCount() * (steps * model.settings.timeStep);
    AuditResult result;
    std::map<Interaction, Census> last;
    for (int step = 0; step < steps; step++) {
        // Between steps, the list and the positions are those that the next step's kernel will see, unless it searches.
        simulation.finishWork();
        for (const Interaction interaction : {Interaction::coulomb, Interaction::lennardJones}) {
            Census now = simulation.searchesNext() ? Census{.pairs = last[interaction].pairs}
                                                   : takeCensus(simulation, interaction, effects);
            for (const auto& [pair, r] : last[interaction].missed)
                if (!now.missed.contains(pair))
                    result.drift += std::abs(effects.energy(interaction, pair, r)) / atomPicoseconds;
            result.pairsPerStep += double(now.pairs) / steps;
            result.missedPerStep += double(now.missed.size()) / steps;
            last[interaction] = std::move(now);
        }
        for (const auto& [pair, r] : last[Interaction::lennardJones].missed)
            result.pressureError += std::abs(effects.lj(pair, r).forceOverR * r * r) * barPerPressureUnit /
                                    (3 * simulation.box().volume() * steps);
        simulation.advance();
    }
    return result;
}

} // namespace halite
