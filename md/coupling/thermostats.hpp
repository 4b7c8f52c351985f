// The thermostats. Each is a small type that turns a temperature group's kinetic energy into a scaling of its
// velocities.
#pragma once

#include "core/model/run_state.hpp"
#include "core/model/settings.hpp"

#include <memory>

namespace halite {

/// One temperature group, as a thermostat finds it.
struct GroupInBath {
    int index;
    TemperatureGroup group; ///< with the reference temperature of this moment, if it is annealed
    double kineticEnergy;
};

/// It keeps all that it remembers in the CouplingState and the sections that it is given.
class Thermostat {
public:
    virtual ~Thermostat() = default;

    /// At the start of a coupling interval: sets the group's scalings for the coming update.
    virtual void couple(const GroupInBath& bath, std::int64_t step) = 0;

    /// Whether it is split in two halves around the first step of the interval. If so, finishCoupling() is the second,
    /// and gives a factor for the velocities at once.
    virtual bool isSplit() const { return false; }
    virtual double finishCoupling(const GroupInBath& /*bath*/) { return 1; }

    /// Of its own variables, in kJ/mol.
    virtual double energy(int /*index*/, const TemperatureGroup& /*group*/) const { return 0; }
};

/// Null if there is none. It adds its own section, as at a fresh start. All arguments must outlive it.
std::unique_ptr<Thermostat> makeThermostat(const Settings& settings, CouplingState& state, StateSections& sections);

} // namespace halite
