// The hot kernels of the pair interactions, which have a GPU and a SIMD version.
#pragma once

#include "core/device/device_clock.hpp"
#include "core/forces/energies.hpp"
#include "core/forces/step_parameters.hpp"
#include "nbnxm/grid.hpp"

#include <string>

namespace halite {

/// One of some nearly equal parts of a list's rows. A GPU takes them all at once.
struct Piece {
    int index = 0, count = 1;
};

/// One locality's pair work in this step.
struct PairWork {
    Stream& stream;
    Locality locality;
    const Box& box;
    const PairPotential& potential;
    Grid& grid;
    PairList& list;
    Buffer<KernelTimes>* times = nullptr; ///< where a GPU's pair kernel times itself, if it is to
};

/// The rows take turns to be pruned, a part of them at each step.
struct PruneTurn {
    const StepClock* clock = nullptr; ///< null: all at once
    int parts = 1;

    struct Rows {
        StepNumber step;
        int parts;

        HALITE_INLINE Range of(int rowCount) const { return Range{0, rowCount}.piece(int(step() % parts), parts); }
    };

    Rows read(Launch& launch) const { return {clock ? clock->read(launch) : StepNumber{}, parts}; }
};

class PairBackend {
public:
    virtual ~PairBackend() = default;

    virtual std::string description() const = 0;

    /// Builds the outer list. It grows as needed, and never leaves a pair out. May wait for the stream.
    virtual void search(const PairWork& work, double radius) = 0;

    /// Renews some rows of the inner list from the outer one. `name` is for the timers.
    virtual void prune(const PairWork& work, const char* name, const PruneTurn& turn, double radius) = 0;

    /// Adds the inner list's forces to the slots and, unless `sums` is null, their energies and virial to that.
    virtual void addForces(const PairWork& work, const char* name, Buffer<ForceSums>* sums, Piece piece) = 0;
};

} // namespace halite
