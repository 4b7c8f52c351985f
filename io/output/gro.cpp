#include "io/output/gro.hpp"

#include "core/base/assert.hpp"
#include "core/base/error.hpp"
#include "io/output/structure_text.hpp"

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

void writeAtoms(OutputFile& file, const Topology& topology, std::span<const Vec3> positions,
                std::span<const Vec3> velocities)
{
    forEachAtomLabel(topology, [&](const AtomLabel& atom) {
        AtomLine line(atom.residueNumber, atom.residueName, atom.name, atom.index + 1);
        if (!line.append(positions[atom.index], positionDecimals))
            refuseValue(file, "position", positions[atom.index], topology, atom.index);
        if (!velocities.empty() && !line.append(velocities[atom.index], velocityDecimals))
            refuseValue(file, "velocity", velocities[atom.index], topology, atom.index);
        file.write(line.finish());
    });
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

} // namespace

void writeGro(const std::filesystem::path& path, const Topology& topology, const Box& box,
              std::span<const Vec3> positions, std::span<const Vec3> velocities)
{
    HALITE_ASSERT(std::ssize(positions) == topology.atomCount());
    HALITE_ASSERT(velocities.empty() || velocities.size() == positions.size());
    OutputFile file(path);
    file.write(fmt::format("{}\n{:5}\n", titleLine(topology), positions.size()));
    writeAtoms(file, topology, positions, velocities);
    file.write(boxLine(box));
    file.sync();
}

} // namespace halite
