// The lines of a [ moleculetype ], with what they take from the force field.
#pragma once

#include "io/input/text/atom_types.hpp"
#include "io/input/text/bonded_types.hpp"
#include "io/input/text/cmap_types.hpp"
#include "io/input/text/molecule.hpp"

namespace halite::text {

struct ForceField {
    explicit ForceField(Remarks& remarks) : atoms(remarks), bonded(atoms.bondedNames(), remarks) {}
    ForceField(const ForceField&) = delete;
    ForceField& operator=(const ForceField&) = delete;

    AtomTypes atoms;
    BondedTypes bonded;
    CmapTypes cmaps;
};

/// Adds one line to a molecule.
class MoleculeLine {
public:
    MoleculeLine(const Line& line, Molecule& molecule, ForceField& field, Remarks& remarks)
        : line_(line), molecule_(molecule), field_(field), remarks_(remarks)
    {
    }

    /// `lastResidue` is the residue number of the atom before, as it was written.
    void readAtom(std::string& lastResidue);
    void readExclusions();
    void readWeightedSite();
    void readInteraction(std::string_view directive, bool ordersLikeLeap);

private:
    int atom(int index) const;
    int typeOf(int atom) const { return molecule_.type.atoms[atom].ljType; }
    Entry readAtoms(std::string_view directive, int& column) const;
    TermParameters pairParameters(const Entry& pair, const std::optional<TermParameters>& given) const;
    int mapOf(const Entry& entry, const std::optional<TermParameters>& given) const;
    [[noreturn]] void refuseWithoutParameters(const Entry& entry) const;

    const Line& line_;
    Molecule& molecule_;
    ForceField& field_;
    Remarks& remarks_;
};

} // namespace halite::text
