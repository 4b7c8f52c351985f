// Measures how fast and how crowded the atoms are, which is what the pair list's buffer depends on.
#pragma once

#include "domdec/home_atoms.hpp"
#include "nbnxm/missed_pairs.hpp"

namespace halite {

class ConditionMeter {
public:
    ConditionMeter(const Model& model, const HomeAtoms& home);

    /// Collective, and waits for the atoms' stream. Right after a repartition, the result depends on the state alone.
    /// The temperature is the kinetic one, or higher if some atoms are much faster than that explains.
    AtomConditions measure(const Box& box);

    /// The sums over atoms from which the conditions follow.
    struct Sums {
        double massiveAtoms = 0;
        double first = 0, fourth = 0, sixteenth = 0; ///< powers of each atom's kinetic energy, in units of k * 300 K
        double pairsInCells = 0;
    };

private:
    const HomeAtoms& home_;
    double atoms_, degreesOfFreedom_ = 0;
    Buffer<float> massByMoltypeAtom_;
    Buffer<int> cellCounts_;
    Buffer<Sums> sums_;
};

} // namespace halite
