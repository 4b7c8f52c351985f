#include "io/output/structure_text.hpp"

#include "core/base/error.hpp"

#include <algorithm>

namespace halite {
namespace {

/// Molecules of several residues keep their own numbers. Those of one, such as water and ions, are counted on from
/// the highest of these, unless the system is that one molecule.
class ResidueNumbering {
public:
    explicit ResidueNumbering(const Topology& topology)
        : isLoneMolecule_(topology.blocks.size() == 1 && topology.blocks.front().count == 1)
    {
        for (const MoleculeType& type : topology.moleculeTypes) {
            if (isCounted(type)) continue;
            for (const Residue& residue : type.residues) count_ = std::max(count_, residue.number);
        }
    }

    void startMolecule(const MoleculeType& type) { count_ += isCounted(type) ? 1 : 0; }
    int number(const MoleculeType& type, const Residue& residue) const
    {
        return isCounted(type) ? count_ : residue.number;
    }

private:
    bool isCounted(const MoleculeType& type) const { return type.residues.size() == 1 && !isLoneMolecule_; }

    bool isLoneMolecule_;
    int count_ = 0;
};

} // namespace

void forEachAtomLabel(const Topology& topology, const std::function<void(const AtomLabel&)>& use)
{
    ResidueNumbering numbering(topology);
    topology.forEachMolecule([&](int typeNumber, int index) {
        const MoleculeType& type = topology.moleculeTypes[typeNumber];
        numbering.startMolecule(type);
        for (const Atom& atom : type.atoms) {
            const Residue& residue = type.residues[atom.residue];
            use({index++, atom.name, residue.name, numbering.number(type, residue)});
        }
    });
}

std::string titleLine(const Topology& topology)
{
    std::string title = topology.title;
    std::ranges::replace_if(title, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    return title;
}

void refuseValue(const OutputFile& file, std::string_view quantity, const Vec3& value, const Topology& topology,
                 int atom)
{
    throw RunError("{}: the {} ({}, {}, {}) of {} does not fit the format; the system has probably blown up",
                   file.path().string(), quantity, value.x, value.y, value.z, topology.describeAtom(atom));
}

} // namespace halite
