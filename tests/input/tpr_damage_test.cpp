// A bad file gives an InputError, or else a system that is safe to use.
#include "tests/input/refusal.hpp"
#include "tests/input/sample.hpp"

#include <algorithm>
#include <bit>
#include <random>

namespace halite {
namespace {

using Bytes = std::vector<std::byte>;

template<class T>
Bytes bigEndian(T value)
{
    const auto native = std::bit_cast<std::array<std::byte, sizeof(T)>>(value);
    return std::endian::native == std::endian::big ? Bytes(native.begin(), native.end())
                                                   : Bytes(native.rbegin(), native.rend());
}

bool isBelow(int index, std::size_t size)
{
    return index >= 0 && std::size_t(index) < size;
}

bool isFinite(const Vec3& vector)
{
    return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

bool isSound(const MoleculeType& type, int ljTypeCount)
{
    const auto isAtom = [&](int atom) { return isBelow(atom, type.atoms.size()); };
    const auto hasAtoms = [&](const auto& item) { return std::ranges::all_of(item.atoms, isAtom); };
    const auto isSoundAtom = [&](const Atom& atom) {
        return isBelow(atom.residue, type.residues.size()) && isBelow(atom.ljType, ljTypeCount) && atom.mass >= 0 &&
               std::isfinite(atom.charge);
    };
    if (type.exclusions.size() != type.atoms.size()) return false;
    for (int atom = 0; isAtom(atom); ++atom)
        for (const int other : type.exclusions[atom])
            if (!isAtom(other) || other == atom || !std::ranges::binary_search(type.exclusions[other], atom))
                return false;
    return std::ranges::all_of(type.atoms, isSoundAtom) && std::ranges::all_of(type.terms, hasAtoms) &&
           std::ranges::all_of(type.constraints, hasAtoms) && std::ranges::all_of(type.settles, hasAtoms);
}

bool isSound(const System& system)
{
    const Topology& topology = system.model.topology;
    const Settings& settings = system.model.settings;
    const std::size_t atomCount = system.positions.size();
    using std::ranges::all_of;
    return all_of(topology.moleculeTypes, [&](const auto& type) { return isSound(type, topology.ljTypeCount); }) &&
           all_of(topology.blocks, [&](auto block) { return isBelow(block.type, topology.moleculeTypes.size()); }) &&
           std::size_t(topology.atomCount()) == atomCount && system.velocities.size() == atomCount &&
           std::ssize(topology.lennardJones) == std::int64_t(topology.ljTypeCount) * topology.ljTypeCount &&
           all_of(system.positions, isFinite) && all_of(system.velocities, isFinite) && system.box.volume() > 0 &&
           all_of(system.temperatureGroup, [&](int i) { return isBelow(i, settings.thermostat.groups.size()); }) &&
           all_of(system.compressedAtoms, [&](int atom) { return isBelow(atom, atomCount); }) &&
           settings.timeStep > 0 && settings.list.interval > 0 && settings.thermostat.interval > 0;
}

class TprDamage : public WithGromacs {
protected:
    void SetUp() override
    {
        WithGromacs::SetUp();
        if (IsSkipped()) return;
        file_ = tprBytes(sample("dt = 0.00125\ncoulombtype = PME\ncompressed-x-grps = Head\ntcoupl = v-rescale\n"
                                "tc-grps = Chain Solvent\nref-t = 300 300\ntau-t = 1 1"));
    }

    const Bytes& file() const { return file_; }

    /// Where the format version is: after the name of the release, and the size of a real.
    std::size_t versionOffset() const { return 8 + (std::size_t(file_[7]) + 3) / 4 * 4 + 4; }

    template<class T>
    std::size_t offsetOf(T value) const
    {
        return std::ranges::search(file_, bigEndian(value)).begin() - file_.begin();
    }

    /// A function that parses the file with one value overwritten.
    template<class T>
    auto parsingWith(std::size_t offset, T value) const
    {
        Bytes bytes = file_;
        for (const std::byte digit : bigEndian(value)) bytes.at(offset++) = digit;
        return [bytes] { parseTpr(bytes, "bad.tpr"); };
    }

private:
    Bytes file_;
};

TEST(TprOtherFiles, AreRefused)
{
    const std::string_view text = sampleCoordinates;
    EXPECT_THAT([&] { parseTpr(std::as_bytes(std::span(text)), "conf.gro"); },
                isRefusedWith("conf.gro", "not a GROMACS .tpr"));
    EXPECT_THAT([] { parseTpr({}, "topol.tpr"); }, isRefusedWith("topol.tpr", "empty"));
}

TEST_F(TprDamage, OtherVersionsAreRefusedWithBothNumbers)
{
    EXPECT_THAT(parsingWith(versionOffset(), 139), isRefusedWith("bad.tpr", "version 139", "too new", "83 to 138"));
    EXPECT_THAT(parsingWith(versionOffset(), 73), isRefusedWith("bad.tpr", "version 73", "too old", "83 to 138"));
}

TEST_F(TprDamage, ImpossibleNumbersAreRefused)
{
    const float notANumber = std::numeric_limits<float>::quiet_NaN(), infinity = std::numeric_limits<float>::infinity();
    EXPECT_THAT(parsingWith(offsetOf(1.15F), notANumber), isRefusedWith("coordinates", "nan"));
    EXPECT_THAT(parsingWith(offsetOf(-1.5F), infinity), isRefusedWith("velocities", "inf"));
    EXPECT_THAT(parsingWith(offsetOf(4.5F), infinity), isRefusedWith("box", "inf"));
    EXPECT_THAT(parsingWith(offsetOf(4.5F), 0.0F), isRefusedWith("box", "no volume"));
    EXPECT_THAT(parsingWith(offsetOf(15.5F), 0.0F), isRefusedWith("mass"));
    EXPECT_THAT(parsingWith(offsetOf(0.1633F), 0.3F), isRefusedWith("rigid water"));
    EXPECT_THAT(parsingWith(offsetOf(0.00125), -0.00125), isRefusedWith("dt = -0.00125", "positive"));
}

TEST_F(TprDamage, EveryTruncationIsRefused)
{
    constexpr std::size_t signatureEnd = 16;
    for (std::size_t size = 1; size < file().size(); ++size) {
        const Bytes start(file().begin(), file().begin() + std::ptrdiff_t(size));
        ASSERT_THAT([&] { parseTpr(start, "cut.tpr"); },
                    isRefusedWith(size < signatureEnd ? "not a GROMACS .tpr" : "cut short"))
            << size << " bytes";
    }
}

TEST_F(TprDamage, CorruptionGivesAnErrorOrASoundSystem)
{
    std::mt19937 random(2019);
    int refused = 0, accepted = 0;
    for (std::size_t offset = 0; offset < file().size(); ++offset)
        for (const unsigned flipped : {0x01U, 0x80U, 1 + unsigned(random() % 255)}) {
            Bytes bytes = file();
            bytes[offset] ^= std::byte(flipped);
            try {
                ASSERT_TRUE(isSound(parseTpr(bytes, "bad.tpr"))) << "byte " << offset << " ^ " << flipped;
                ++accepted;
            } catch (const InputError&) {
                ++refused;
            }
        }
    EXPECT_GT(refused, 0);
    EXPECT_GT(accepted, 0);
}

} // namespace
} // namespace halite
