#include "nbnxm/pair_potential.hpp"

#include "core/forces/atoms.hpp"
#include "physics/electrostatics.hpp"
#include "physics/lennard_jones.hpp"
#include "physics/lj_pme.hpp"

#include <algorithm>
#include <map>

namespace halite {
namespace {

LjAtom<float> ruleNumbers(const LjPair& self)
{
    if (self.c6 <= 0 || self.c12 <= 0) return {0, 0};
    const double sigma6 = double(self.c12) / self.c6, epsilon = self.c6 / (4 * sigma6);
    return {float(std::pow(sigma6, 1.0 / 6) / 2), float(std::sqrt(48 * epsilon))};
}

std::vector<int> typesInUse(const Topology& topology)
{
    std::vector<int> types =
        tabulateMoltypeAtoms(topology, [](const MoleculeType& m, int k) { return m.atoms[k].ljType; });
    std::ranges::sort(types);
    types.erase(std::ranges::unique(types).begin(), types.end());
    return types;
}

/// The types that have Lennard-Jones, in sets of those that interact alike. The set with the most atoms is first.
std::vector<std::vector<int>> distinctLjTypes(const Topology& topology, const std::vector<int>& inUse)
{
    std::vector<std::int64_t> atomsOfType(topology.ljTypeCount);
    for (const MoleculeBlock& block : topology.blocks)
        for (const Atom& atom : topology.moleculeTypes[block.type].atoms) atomsOfType[atom.ljType] += block.count;
    std::map<std::vector<float>, std::vector<int>> typesByRow;
    for (const int type : inUse) {
        std::vector<float> row;
        for (const int other : inUse)
            row.insert(row.end(), {topology.lj(type, other).c6, topology.lj(type, other).c12});
        if (std::ranges::any_of(row, [](float c) { return c != 0; })) typesByRow[std::move(row)].push_back(type);
    }
    std::vector<std::vector<int>> sets;
    sets.reserve(typesByRow.size());
    for (const auto& [row, types] : typesByRow) sets.push_back(types);
    std::ranges::stable_sort(sets, std::greater(), [&](const std::vector<int>& types) {
        std::int64_t atoms = 0;
        for (const int type : types) atoms += atomsOfType[type];
        return atoms;
    });
    return sets;
}

bool followsLorentzBerthelot(const Topology& topology, const std::vector<int>& types)
{
    // The table was rounded to float, and its twelfth powers multiply that error.
    const auto matches = [](double byRule, double given) { return std::abs(byRule - given) <= 5e-6 * std::abs(given); };
    for (const int a : types)
        for (const int b : types) {
            const LjAtom<float> i = ruleNumbers(topology.lj(a, a)), j = ruleNumbers(topology.lj(b, b));
            const double sigma6 = std::pow(double(i.a) + j.a, 6), c6 = double(i.b) * j.b / 12 * sigma6;
            if (!matches(c6, topology.lj(a, b).c6) || !matches(c6 * sigma6, topology.lj(a, b).c12)) return false;
        }
    return true;
}

} // namespace

PairPotential::PairPotential(const Model& model, const Split& split, Stream& stream)
    : coulomb_(coulombEvaluator(model, split)), settings_(model.settings.interactions),
      realSpaceCutoff_(realSpaceCutoff(settings_, split)), atomsByMoltypeAtom_(stream.device(), "pair parameters"),
      ljTable_(stream.device(), "LJ table"), meshC6_(stream.device(), "C6 of the mesh"),
      exclusionStarts_(stream.device(), "exclusion starts"), exclusions_(stream.device(), "exclusions")
{
    const Topology& topology = model.topology;
    HALITE_ASSERT(settings_.vdwCutoff <= settings_.coulombCutoff);
    const std::vector<PairAtom> byType = setUpLennardJones(model, stream);
    const double chargeScale = std::sqrt(coulombFactor(settings_));
    upload(stream, atomsByMoltypeAtom_, tabulateMoltypeAtoms(topology, [&](const MoleculeType& molecule, int atom) {
               // A perturbed atom's pairs are left to the free-energy method.
               if (molecule.atoms[atom].isPerturbed()) return PairAtom{};
               PairAtom parameters = byType[molecule.atoms[atom].ljType];
               parameters.charge = float(chargeScale * molecule.atoms[atom].charge);
               return parameters;
           }));

    std::vector<int> differences;
    std::vector<int> starts = tabulateMoltypeAtoms(topology, [&](const MoleculeType& molecule, int atom) {
        const int start = int(differences.size());
        for (const int other : molecule.exclusions[atom]) differences.push_back(other - atom);
        return start;
    });
    starts.push_back(int(differences.size()));
    upload(stream, exclusionStarts_, starts);
    upload(stream, exclusions_, differences);
}

std::vector<PairAtom> PairPotential::setUpLennardJones(const Model& model, Stream& stream)
{
    const Topology& topology = model.topology;
    if (settings_.hasLjMesh()) ljMeshShare_ = fittedLjMeshShare(model);
    const std::vector<int> inUse = typesInUse(topology);
    const bool byRule = !isSwitched(settings_) && settings_.vdwCutoff == settings_.coulombCutoff && !ljMeshShare_ &&
                        followsLorentzBerthelot(topology, inUse);
    // The types without Lennard-Jones share row and column 0, which are zero.
    const std::vector<std::vector<int>> types = distinctLjTypes(topology, inUse);
    const int side = int(types.size()) + 1;
    ljTableSide_ = side;
    std::vector<LjAtom<float>> table(std::size_t(side) * side + commonLjTypes);
    std::vector<LjAtom<float>> ofMesh(ljMeshShare_ ? table.size() : 0);
    std::vector<PairAtom> byType(topology.ljTypeCount);
    for (int row = 1; row < side; row++) {
        const int a = types[row - 1].front();
        const LjAtom<float> place{std::bit_cast<float>(row * side), std::bit_cast<float>(row)};
        for (const int alike : types[row - 1])
            byType[alike] = {.lj = byRule ? ruleNumbers(topology.lj(a, a)) : place, .hasLj = 1};
        for (int column = 1; column < side; column++) {
            const int b = types[column - 1].front();
            table[row * side + column] = {6 * topology.lj(a, b).c6, 12 * topology.lj(a, b).c12};
            if (ljMeshShare_) ofMesh[row * side + column] = {float(meshC6(model, a, b)), 0};
        }
    }
    if (!byRule) upload(stream, ljTable_, table);
    upload(stream, meshC6_, ofMesh);
    return byType;
}

AnyLj PairPotential::lennardJones(Launch& launch) const
{
    const LjAtom<float>* const table = launch.read(ljTable_).data();
    const PotentialShift shift = potentialShift(settings_);
    if (followsCombinationRule()) return LjByRule{shift};
    if (ljMeshShare_) return LjBesideMesh{{shift, table}, *ljMeshShare_, launch.read(meshC6_).data()};
    const LjModifier modifier = ljModifier(settings_);
    if (settings_.vdwCutoff < settings_.coulombCutoff || settings_.vdwModifier == VdwModifier::potentialSwitch)
        return LjByTable<LjModifier>{modifier, table};
    if (isSwitched(settings_)) return LjByTable<ForceSwitch>{modifier.forceSwitch, table};
    return LjByTable<PotentialShift>{shift, table};
}

AnyCutOffPotential PairPotential::terms(Launch& launch) const
{
    const auto squared = [](double cutoff) { return float(cutoff * cutoff); };
    return {coulomb_,
            lennardJones(launch),
            {squared(settings_.coulombCutoff), squared(realSpaceCutoff_), squared(settings_.vdwCutoff)}};
}

} // namespace halite
