#include "io/output/gro.hpp"

#include "core/assert.hpp"
#include "core/error.hpp"
#include "io/output/output_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

namespace halite {
namespace {

constexpr std::size_t labelWidth = 5;
constexpr std::size_t realWidth = 8;
constexpr int labelModulus = 100000;
constexpr int positionDecimals = 3;
constexpr int velocityDecimals = 4;

/// An atom's line. Readers go by column, so nothing may grow past its width.
class AtomLine {
public:
    AtomLine(int residueNumber, std::string_view residueName, std::string_view atomName, int atomNumber)
    {
        text_.fill(' ');
        appendLabel(residueNumber);
        residueName.copy(&text_[size_], labelWidth);
        size_ += labelWidth;
        appendRight(atomName, labelWidth);
        appendLabel(atomNumber);
    }

    /// False if a component is not finite or does not fit.
    [[nodiscard]] bool append(const Vec3& vector, int decimals)
    {
        for (int d = 0; d < 3; ++d) {
            std::array<char, realWidth> digits{};
            const auto [end, error] =
                std::to_chars(digits.data(), digits.data() + realWidth, vector[d], std::chars_format::fixed, decimals);
            if (error != std::errc() || !std::isfinite(vector[d])) return false;
            appendRight({digits.data(), end}, realWidth);
        }
        return true;
    }

    std::string_view finish()
    {
        text_[size_] = '\n';
        return {text_.data(), size_ + 1};
    }

private:
    void appendLabel(int number)
    {
        const fmt::format_int digits(number % labelModulus);
        appendRight({digits.data(), digits.size()}, labelWidth);
    }

    void appendRight(std::string_view field, std::size_t width)
    {
        size_ += width;
        field.copy(&text_[size_ - std::min(field.size(), width)], width);
    }

    std::array<char, 4 * labelWidth + 6 * realWidth + 1> text_{};
    std::size_t size_ = 0;
};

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

void writeAtoms(OutputFile& file, const Topology& topology, std::span<const Vec3> positions,
                std::span<const Vec3> velocities)
{
    int index = 0;
    const auto append = [&](AtomLine& line, std::string_view quantity, const Vec3& vector, int decimals) {
        if (line.append(vector, decimals)) return;
        throw RunError("{}: the {} ({}, {}, {}) of {} does not fit the format; the system has probably blown up",
                       file.path().string(), quantity, vector.x, vector.y, vector.z, topology.describeAtom(index));
    };

    ResidueNumbering numbering(topology);
    for (const MoleculeBlock& block : topology.blocks) {
        const MoleculeType& type = topology.moleculeTypes[block.type];
        for (int molecule = 0; molecule < block.count; ++molecule) {
            numbering.startMolecule(type);
            for (const Atom& atom : type.atoms) {
                const Residue& residue = type.residues[atom.residue];
                AtomLine line(numbering.number(type, residue), residue.name, atom.name, index + 1);
                append(line, "position", positions[index], positionDecimals);
                if (!velocities.empty()) append(line, "velocity", velocities[index], velocityDecimals);
                file.write(line.finish());
                ++index;
            }
        }
    }
}

/// The box line is read field by field, so a space always parts its numbers.
std::string boxLine(const Box& box)
{
    std::string line = fmt::format("{:10.5f} {:9.5f} {:9.5f}", box.a.x, box.b.y, box.c.z);
    if (!box.isRectangular()) {
        for (const double value : {box.a.y, box.a.z, box.b.x, box.b.z, box.c.x, box.c.y}) {
            line += fmt::format(" {:9.5f}", value);
        }
    }
    return line + '\n';
}

std::string onOneLine(std::string text)
{
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    return text;
}

} // namespace

void writeGro(const std::filesystem::path& path, const Topology& topology, const Box& box,
              std::span<const Vec3> positions, std::span<const Vec3> velocities)
{
    HALITE_ASSERT(std::ssize(positions) == topology.atomCount());
    HALITE_ASSERT(velocities.empty() || velocities.size() == positions.size());
    OutputFile file(path);
    file.write(fmt::format("{}\n{:5}\n", onOneLine(topology.title), positions.size()));
    writeAtoms(file, topology, positions, velocities);
    file.write(boxLine(box));
    file.flush();
}

} // namespace halite
