// What a step has to do, decided before it starts. GROMACS calls this StepWorkload.
#pragma once

#include <compare>

namespace halite {

/// Two steps with equal work launch the same kernels with the same arguments, until the next search.
struct StepWork {
    bool isDynamics = false; ///< time advances and the list is pruned; false in a single evaluation
    bool isFirst = false;    ///< the run's first step, not a resumed job's; it always has a search
    bool search = false;     ///< atoms migrate, and the pair list is built

    bool hostForces = false; ///< a provider works out its forces on the host
    bool slowForces = false; ///< with multiple time stepping: the slow forces are computed, for a kick or a report
    bool slowKick = false;   ///< and they move the atoms

    bool virial = false;               ///< the forces sum their energies and the virial
    bool energies = false;             ///< the energies are reported, with group energies and constraint RMSD
    bool foreignEnergies = false;      ///< with those, the energies of all lambda states
    bool kineticEnergy = false;        ///< the kinetic energy is summed, for a report or for coupling
    bool earlierKineticEnergy = false; ///< leap-frog also sums it before the update, since the last step has not
    bool couplesWithinStep = false;    ///< the host couples before the update, as with velocity Verlet

    bool thermostat = false, barostat = false, comRemoval = false; ///< whether each acts on this step's sums
    bool finishesThermostat = false; ///< a thermostat that is split in two halves does its second
    bool thermostatOnDevice = false; ///< the device does the coupling that was due in the last step
    bool scalesVelocities = false;   ///< the update applies the scalings of the StepParameters
    bool scalesBox = false;          ///< the box follows the velocity that a barostat gave it in the last step
    bool deformsBox = false;         ///< the box follows the velocity of `deform`

    bool positions = false, velocities = false, forces = false; ///< whether each is gathered for a frame

    bool frame() const { return positions || velocities || forces; }
    bool changesBox() const { return barostat || scalesBox || deformsBox; }
    /// Whether the host must act in the middle of the step, which then cannot be a CUDA graph.
    bool needsHost() const { return search || hostForces || couplesWithinStep || frame(); }
    /// Whether the host must act between this step and the next.
    bool endsOnHost() const { return kineticEnergy || scalesBox || deformsBox; }

    auto operator<=>(const StepWork&) const = default;
};

} // namespace halite
