// Velocity Verlet and the electric field, from text and from the .tpr files of each grompp.
#include "io/input/replicate.hpp"
#include "tests/input/mixture.hpp"
#include "tests/input/refusal.hpp"
#include "tests/input/same_system.hpp"
#include "tests/input/sample.hpp"

namespace halite {
namespace {

using testing::Contains, testing::ElementsAre, testing::Field, testing::FieldsAre, testing::HasSubstr, testing::Pair;

System fromText(const std::string& mdp)
{
    const GromppInput input = sample(mdp);
    Mixture text;
    text.files = {
        {"grompp.mdp", input.mdp}, {"topol.top", input.top}, {"conf.gro", input.gro}, {"index.ndx", input.ndx}};
    text.input.allowedWarnings = 9;
    return text.read();
}

std::string coupled(const std::string& integrator, const std::string& thermostat)
{
    return fmt::format("integrator = {}\ntcoupl = {}\ntc-grps = Chain Solvent\nref-t = 300 300\ntau-t = 1 1\n"
                       "ld-seed = 1\nref-p = 1\ncompressibility = 1e-5\n",
                       integrator, thermostat);
}

using VelocityVerletInput = WithGromacs;

TEST_F(VelocityVerletInput, IsTheSameFromTextAndFromGrompp)
{
    const std::string chains = coupled("md-vv", "nose-hoover");
    for (const auto& [mdp, chainLength] : {std::pair(chains, 10),
                                           {chains + "nh-chain-length = 3\npcoupl = C-rescale", 3},
                                           {chains + "nh-chain-length = 0", 1},
                                           {coupled("md-vv", "v-rescale") + "pcoupl = Berendsen", 1},
                                           {"integrator = md-vv\nld-seed = 1", 1}}) {
        SCOPED_TRACE(mdp);
        const System system = fromText(mdp);
        EXPECT_EQ(system.model.settings.integrator, IntegratorKind::velocityVerlet);
        EXPECT_EQ(system.model.settings.thermostat.chainLength, chainLength);
        EXPECT_THAT(system.model.unsupported, testing::IsEmpty());
        EXPECT_EQ(throughGrompp(sample(mdp)).model.settings.thermostat.chainLength, chainLength);
        if (newestGromacs().empty()) continue; // older releases have other default intervals
        EXPECT_TRUE(areSame(system, throughGrompp(sample(mdp), newestGromacs())));
    }
}

TEST(VelocityVerletText, IsRecordedAndChecked)
{
    const std::string chains = coupled("md-vv", "nose-hoover");
    EXPECT_THAT(
        fromText(chains).model.provenance.options,
        testing::AllOf(Contains(FieldsAre("integrator", "md-vv")), Contains(FieldsAre("nh-chain-length", "10"))));
    EXPECT_THAT([&] { fromText(chains + "nh-chain-length = 101"); }, isRefusedWith("grompp.mdp:10", "from 1 to 100"));
    EXPECT_THAT([&] { fromText(chains + "pcoupl = Berendsen"); }, isRefusedWith("grompp.mdp:10", "cannot combine"));

    const Model leapFrog = fromText(coupled("md", "nose-hoover") + "nh-chain-length = 4").model;
    EXPECT_EQ(leapFrog.settings.thermostat.chainLength, 1);
    EXPECT_THAT(leapFrog.provenance.remarks, HasSubstr("nh-chain-length has no effect"));
}

using ElectricFieldInput = WithGromacs;

TEST_F(ElectricFieldInput, HasTheDigitsThatGromppStores)
{
    const std::string mdp = "electric-field-x = 0.1 0 0 0\nelectric-field-y = 0 5 0 0\nelectric-field-z = -2 150 1 0.5";
    const auto pulse = Pair("electric-field-z", "-2 150 1 0.5");
    std::vector<System> systems{fromText(mdp), replicate(fromText(mdp), {2, 1, 1})};
    for (const std::string& program : gromacsReleases()) systems.push_back(throughGrompp(sample(mdp), program));
    for (const System& system : systems) {
        EXPECT_THAT(system.model.methodOptions,
                    ElementsAre(Pair("electric-field-x", "0.10000000149011612 0 0 0"), pulse));
        EXPECT_THAT(system.model.provenance.options, Contains(FieldsAre("electric-field-x", "0.1 0 0 0")));
        EXPECT_THAT(system.model.unsupported, testing::IsEmpty());
    }
    EXPECT_THAT(throughGrompp(sample(mdp), "gmx_d").model.methodOptions,
                ElementsAre(Pair("electric-field-x", "0.1 0 0 0"), pulse));
}

TEST(ElectricFieldText, IsRefusedAtItsLineIfInvalid)
{
    for (const auto& [value, cause] : {std::pair("1 0 0", "E0 omega t0 sigma"),
                                       {"1 0 0 wide", "wide"},
                                       {"1e99 0 0 0", "1e99"},
                                       {"1 0 2 0", "t0 but no pulse"},
                                       {"1 0 0 -1", "negative sigma"}}) {
        const std::string mdp = std::string("electric-field-y = ") + value;
        EXPECT_THAT([&] { fromText(mdp); }, isRefusedWith("grompp.mdp:2", cause));
    }
    EXPECT_THAT(fromText("E-z = 1 0.5 0").model.unsupported,
                ElementsAre(Field(&Unsupported::name, HasSubstr("E-z (use electric-field-z"))));
}

} // namespace
} // namespace halite
