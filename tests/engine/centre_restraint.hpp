// A small method that uses every seam of the engine. docs/architecture.md takes it for its worked example.
#pragma once

#include "md/method.hpp"

namespace halite {

/// A spring from the centre of some atoms to a point that moves at a constant velocity. It sums up its own stretch.
class CentreRestraint final : public Method {
public:
    struct Options {
        std::vector<int> atoms;
        Vec3 start, velocity;
        float stiffness = 0; ///< kJ/mol/nm^2
    };

    static constexpr std::string_view energyName = "Centre Rest.";

    explicit CentreRestraint(Options options) : options_(std::move(options)) {}

    std::string name() const override { return "Centre restraint"; }
    std::string description() const override { return "on " + std::to_string(options_.atoms.size()) + " atoms"; }
    void declareEnergies(ForceSums& sums) const override { sums.declare({energyName}); }
    std::vector<std::unique_ptr<ForceProvider>> makeProviders(const ProviderSetup& setup) override;

    /// The sum of the spring's length over all steps so far.
    std::vector<double> save() override;
    void restore(std::span<const double> section) override;

private:
    class Forces;

    Options options_;
    Forces* forces_ = nullptr;
};

} // namespace halite
