#include "md/coupling/thermostats.hpp"

#include "physics/coupling.hpp"

namespace halite {
namespace {

double intervalOf(const Settings& settings)
{
    return settings.thermostat.interval * settings.timeStep;
}

/// The update scales in float, so the heat is booked for the rounded factor.
void scaleAndBookHeat(CouplingState& state, const GroupInBath& bath, double factor)
{
    const double rounded = float(factor);
    state.thermostats[bath.index].scaleBefore = rounded;
    state.bathEnergy -= (rounded * rounded - 1) * bath.kineticEnergy;
}

class VRescale final : public Thermostat {
public:
    VRescale(const Settings& settings, CouplingState& state) : settings_(settings), state_(state) {}

    void couple(const GroupInBath& bath, std::int64_t step) override
    {
        const RandomStream random(settings_.seed, RandomPurpose::thermostat, step, bath.index);
        scaleAndBookHeat(state_, bath, vRescaleFactor(bath.group, bath.kineticEnergy, intervalOf(settings_), random));
    }

private:
    const Settings& settings_;
    CouplingState& state_;
};

class BerendsenThermostat final : public Thermostat {
public:
    BerendsenThermostat(const Settings& settings, CouplingState& state) : elapsed_(intervalOf(settings)), state_(state)
    {
    }

    void couple(const GroupInBath& bath, std::int64_t /*step*/) override
    {
        scaleAndBookHeat(state_, bath, berendsenFactor(bath.group, bath.kineticEnergy, elapsed_));
    }

private:
    double elapsed_;
    CouplingState& state_;
};

/// For leap-frog. Its friction acts on the mean of the old and the new velocity.
class NoseHoover final : public Thermostat {
public:
    NoseHoover(const Settings& settings, CouplingState& state) : elapsed_(intervalOf(settings)), state_(state) {}

    void couple(const GroupInBath& bath, std::int64_t /*step*/) override
    {
        ThermostatState& own = state_.thermostats[bath.index];
        advanceNoseHoover(own, bath.group, bath.kineticEnergy, elapsed_);
        own.scaleBefore = 1 - own.friction * elapsed_ / 2;
        own.scaleAfter = 1 / (1 + own.friction * elapsed_ / 2);
    }

    double energy(int index, const TemperatureGroup& group) const override
    {
        return noseHooverEnergy(state_.thermostats[index], group);
    }

private:
    double elapsed_;
    CouplingState& state_;
};

/// For velocity Verlet, by Trotter splitting. Its section has the positions and then the velocities of each group's
/// chain.
class NoseHooverChains final : public Thermostat {
public:
    NoseHooverChains(const Settings& settings, CouplingState& state, StateSections& sections)
        : halfInterval_(intervalOf(settings) / 2), chainSize_(2 * std::size_t(settings.thermostat.chainLength)),
          state_(state), sections_(sections)
    {
        sections[section].assign(chainSize_ * settings.thermostat.groups.size(), 0);
    }

    void couple(const GroupInBath& bath, std::int64_t /*step*/) override
    {
        state_.thermostats[bath.index].scaleBefore = finishCoupling(bath);
    }

    bool isSplit() const override { return true; }

    double finishCoupling(const GroupInBath& bath) override
    {
        return advanceChain(chainOf(bath.index), bath.group, bath.kineticEnergy, halfInterval_);
    }

    double energy(int index, const TemperatureGroup& group) const override
    {
        return chainEnergy(chainOf(index), group);
    }

private:
    static constexpr const char* section = "Nose-Hoover chains";

    std::span<double> chainOf(int index) const
    {
        return std::span(sections_.at(section)).subspan(index * chainSize_, chainSize_);
    }

    double halfInterval_;
    std::size_t chainSize_;
    CouplingState& state_;
    StateSections& sections_;
};

} // namespace

std::unique_ptr<Thermostat> makeThermostat(const Settings& settings, CouplingState& state, StateSections& sections)
{
    switch (settings.thermostat.kind) {
    case ThermostatKind::vRescale: return std::make_unique<VRescale>(settings, state);
    case ThermostatKind::berendsen: return std::make_unique<BerendsenThermostat>(settings, state);
    case ThermostatKind::noseHoover:
        if (settings.integrator == IntegratorKind::velocityVerlet)
            return std::make_unique<NoseHooverChains>(settings, state, sections);
        return std::make_unique<NoseHoover>(settings, state);
    default: return nullptr;
    }
}

} // namespace halite
