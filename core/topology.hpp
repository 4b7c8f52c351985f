// What the molecules are: their atoms, and the terms that act between them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace halite {

struct Atom {
    std::string name;
    int residue = 0; ///< index into MoleculeType::residues
    float mass = 0;
    float charge = 0;
    int ljType = 0; ///< row of Topology::lennardJones
};

struct Residue {
    std::string name;
    int number = 0;
};

/// The kinds of listed term, in the order of their energies in an .edr file. Angles are in radians.
enum class TermKind : std::uint8_t {
    bond,              ///< (length, k): k/2 (r - length)^2
    angle,             ///< (angle, k): k/2 (theta - angle)^2
    properDihedral,    ///< (phase, k, n): k (1 + cos(n phi - phase))
    ryckaertBellemans, ///< (C0 ... C5): the sum of Cn cos^n(phi - pi)
    fourierDihedral,   ///< as ryckaertBellemans, into which it has been converted
    harmonicImproper,  ///< (angle, k): k/2 (phi - angle)^2
    periodicImproper,  ///< as properDihedral
    pair14,            ///< (c6, c12): LJ, and Coulomb times Topology::coulomb14Scale, with no cut-off
};
inline constexpr int termKindCount = 8;

constexpr int atomCountOf(TermKind kind)
{
    return kind == TermKind::bond || kind == TermKind::pair14 ? 2 : kind == TermKind::angle ? 3 : 4;
}

using TermParameters = std::array<float, 6>;

struct Term {
    TermKind kind = TermKind::bond;
    std::array<int, 4> atoms{}; ///< within the molecule; the first atomCountOf(kind) count
    TermParameters parameters{};
};

struct Constraint {
    std::array<int, 2> atoms{};
    float length = 0;
};

/// A rigid three-site water.
struct Settle {
    std::array<int, 3> atoms{}; ///< oxygen first
    float lengthOH = 0;
    float lengthHH = 0;
};

struct MoleculeType {
    std::string name;
    std::vector<Atom> atoms;
    std::vector<Residue> residues;
    std::vector<Term> terms;
    std::vector<Constraint> constraints;
    std::vector<Settle> settles;
    /// For each atom, the others that it has no pair interaction with: sorted, symmetric, without itself.
    std::vector<std::vector<int>> exclusions;
};

/// A run of identical molecules.
struct MoleculeBlock {
    int type = 0;
    int count = 0;
};

/// c12 / r^12 - c6 / r^6
struct LjPair {
    float c6 = 0;
    float c12 = 0;
};

struct Topology {
    std::string title;
    std::vector<MoleculeType> moleculeTypes;
    std::vector<MoleculeBlock> blocks;
    int ljTypeCount = 0;
    std::vector<LjPair> lennardJones; ///< ljTypeCount x ljTypeCount
    float coulomb14Scale = 1;

    const LjPair& lj(int typeA, int typeB) const { return lennardJones[std::size_t(typeA) * ljTypeCount + typeB]; }
    int atomCount() const;
    /// Calls use(type, id of its first atom) for each molecule, in order.
    template<class Use>
    void forEachMolecule(const Use& use) const
    {
        int first = 0;
        for (const MoleculeBlock& block : blocks)
            for (int k = 0; k < block.count; k++, first += int(moleculeTypes[block.type].atoms.size()))
                use(block.type, first);
    }
    /// How many molecules of each type there are.
    std::vector<std::int64_t> moleculeCounts() const;
    /// Words for a message, such as "atom 17 (CA of ILE 2 in Protein)". `atom` counts from 0, the words from 1.
    std::string describeAtom(int atom) const;
};

} // namespace halite
