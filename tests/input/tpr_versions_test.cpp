// No grompp of the old releases is at hand, so their files are written here, and today's GROMACS says what they hold.
#include "io/output/xdr_encoder.hpp"
#include "tests/input/same_system.hpp"
#include "tests/input/sample.hpp"

#include <gmock/gmock.h>

namespace halite {
namespace {

/// Two charged atoms with a bond and a constraint between them.
class OldFile {
public:
    /// `fieldInTime` is the list E-yt of a field of 0.5 V/nm, for the versions in which the field is not a module.
    OldFile(int version, bool isVerlet, const std::vector<float>& fieldInTime = {}) : version_(version)
    {
        put("VERSION old", 4, version, version < 100 ? 24 : 26, "release", 2, 1, 0, 0.F);
        put(1, 1, 128, 256, 0, 1); // what it holds; GROMACS 2018 writes such numbers for "yes"
        put(3.F, 0.F, 0.F, 0.F, 4.F, 0.F, 0.F, 0.F, 5.F);
        zeros(9 + 9 + 1);
        putTopology();
        put(1.F, 1.F, 1.F, 1.1F, 1.F, 1.F, 0.1F, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F);
        putInteractions(isVerlet);
        putDynamics();
        if (version < 111) putField(fieldInTime);
        zeros(since(96) + 4 + since(111)); // swapping, QM/MM and modules
    }

    std::span<const std::byte> bytes() const { return out_.bytes(); }

private:
    void putOne(int value) { out_.putInt32(value); }
    void putOne(std::int64_t value) { out_.putInt64(value); }
    void putOne(float value) { out_.putFloat(value); }
    void putOne(double value) { out_.putDouble(value); }
    void putOne(std::string_view text)
    {
        out_.putInt32(int(text.size()) + 1);
        out_.putString(text);
    }
    void put(auto... values) { (putOne(values), ...); }
    void zeros(int words)
    {
        for (int k = 0; k < words; k++) put(0);
    }
    int before(int version, int words = 1) const { return version_ < version ? words : 0; }
    int since(int version, int words = 1) const { return words - before(version, words); }

    void putTopology()
    {
        const int lennardJones = 37 - before(98, 3), constraint = 62 - before(98, 5), functions = 91 - before(98, 5);
        put(2, "Old", "rest", 0);                                                 // names, and the title
        put(1, 3, lennardJones, 0, constraint, 12.0, 0.5F);                       // the force field
        put(1e-3F, 1e-6F, 0.11F, 900.F, 0.11F, 900.F, 0.1F, 0.1F);                // and its parameters
        put(1, 0, 2, 1);                                                          // a molecule type
        for (const float q : {0.5F, -0.5F}) put(12.F, q, 12.F, q, 0, 0, 0, 0, 6); // its atoms
        zeros(6);
        put(0, 7, int(' ')); // their names, and their residue
        put(3, 1, 0, 1);
        zeros(constraint - 1);
        put(3, 2, 0, 1);
        zeros(functions - constraint - 1);
        put(1, 0, 2, 2, 4, 0, 2, 4, 0, 1, 0, 1); // a charge group, and exclusions
        put(1, 0, 1, 2, 0, 0, 2);
        zeros(since(103)); // a block
        put(1);
        zeros(6 + 2); // an atom type, and no maps
        for (int grouping = 0; grouping < 10; grouping++) put(1, 0);
        put(1, 1);
        zeros(10);
    }

    void putInteractions(bool isVerlet)
    {
        put(0, 0, 0, std::int64_t(5000), std::int64_t(20), 1, 50, int(isVerlet == (version_ < 94)), 0, 15, 2, 0.05F, 25,
            0);
        zeros(before(100) + 2);
        put(100, 200, 300, 400, 500, 600, 1.5, 0.002, 500.F);
        put(-1.F, 1.3F);
        zeros(before(108) + 1);
        put(3, 1, 0.F, 1.2F, 0, 1, 0.F, 1.1F, 1, 2.F, 0.F, 1.F);
        zeros(12); // cut-offs, and no implicit solvent
        put(0.12F, 20, 24, 28, 5, 1e-6F);
        zeros(since(93) + 2 + before(100) + since(93));
    }

    void putDynamics()
    {
        put(1, 6, 0, 5, 2, 0, 10, 2.F);
        for (const float value : {1.F, 4e-5F}) put(value, 0.F, 0.F, 0.F, value, 0.F, 0.F, 0.F, value);
        zeros(7 + 1 + 9);
        put(6.F);
        zeros(12 + 9);                                   // restraints, shake-tol, free energy, NMR
        put(0.01F, 10.F, 0, 0, 0.F, 0, 6, 30.F, 2, 0.F); // minimisation and constraints
        zeros(since(97));
        put(1993);
        zeros(10 + 8);                                   // the seed; driven flow, and the user's numbers
        zeros(before(106) + 2 + since(112) + since(99)); // special methods
        put(1, 1, 1, 1, 1, 2.F, 310.F, 0.5F);
        zeros(3 + 3 + 1 + 2);
        zeros(8); // walls
    }

    void putField(const std::vector<float>& inTime)
    {
        put(0, 0, 1, int(inTime.size()), 0.5F, 0.F);
        for (const float value : inTime) put(value);
        zeros(int(inTime.size()) + 2); // their phases, and no field along z
    }

    int version_;
    XdrEncoder out_;
};

class TprVersion : public WithGromacs, public testing::WithParamInterface<int> {};

TEST_P(TprVersion, HoldsWhatGromacsFindsInIt)
{
    const OldFile file(GetParam(), true);
    const Scratch folder;
    folder.write("old.tpr", {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()});
    const CommandResult result = folder.run("gmx convert-tpr -s old.tpr -o new.tpr -nsteps 5000");
    ASSERT_EQ(result.status, 0) << result.output;
    const System system = parseTpr(file.bytes(), "old.tpr");
    EXPECT_TRUE(areSame(system, parseTpr(MappedFile(folder / "new.tpr").bytes(), "new.tpr")));
    EXPECT_THAT(system.model.unsupported, testing::IsEmpty());
    EXPECT_EQ(system.model.settings.seed, 1993);
    EXPECT_EQ(system.model.topology.moleculeTypes.at(0).constraints.size(), 1);
}

TEST_P(TprVersion, GroupSchemeIsNamedWithItsRemedy)
{
    EXPECT_THAT(parseTpr(OldFile(GetParam(), false).bytes(), "old.tpr").model.unsupported,
                testing::ElementsAre(testing::FieldsAre(
                    Unsupported::Scope::forces, testing::StartsWith("cutoff-scheme = group (set it to Verlet"))));
}

TEST(OldElectricField, MeansWhatItDidToItsRelease)
{
    const auto read = [](const std::vector<float>& inTime) {
        return parseTpr(OldFile(110, true, inTime).bytes(), "old.tpr").model;
    };
    EXPECT_EQ(read({}).methodOptions.at("electric-field-y"), "0.5 0 0 0");
    EXPECT_EQ(read({7}).methodOptions.at("electric-field-y"), "0.5 7 0 0");
    EXPECT_EQ(read({7, 2, 0.25}).methodOptions.at("electric-field-y"), "0.5 7 2 0.25");
    EXPECT_THAT(read({7, 2}).unsupported,
                testing::ElementsAre(testing::Field(&Unsupported::name, testing::StartsWith("E-y with several"))));
}

// GROMACS 4.6, 5.0, 5.1, 2016 and 2018.
INSTANTIATE_TEST_SUITE_P(, TprVersion, testing::Values(83, 100, 103, 110, 112), testing::PrintToStringParamName());

} // namespace
} // namespace halite
