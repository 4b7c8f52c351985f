// The hot kernels of the pair interactions, which have a GPU and a SIMD version.
#pragma once

#include "core/device/device_clock.hpp"
#include "core/forces/step_parameters.hpp"
#include "nbnxm/grid.hpp"
#include "nbnxm/pair_sums.hpp"

#include <string>

namespace halite {

/// Part `index` of `count` nearly equal parts of a list's rows. A CPU computes the list in such pieces, so that it can
/// attend to messages in between. A GPU takes all rows at once.
struct Piece {
    int index = 0, count = 1;
};

/// One locality's pair work in this step.
struct PairWork {
    Stream& stream;
    Locality locality;
    const StepParameters& parameters;
    const PairPotential& potential;
    Grid& grid;
    PairList& list;
    Buffer<KernelTimes>* times = nullptr; ///< where a GPU's pair kernel times itself, unless null
};

/// Rolling pruning: selects the one of `parts` equal parts of the rows that is pruned at this step.
struct PruneTurn {
    const StepClock* clock; ///< null if all rows are pruned at once
    int parts, rowCount, rowsInPart;

    static PruneTurn of(Launch& launch, const PairWork& work, int parts)
    {
        const int rowCount = work.list.outerRows.count();
        return {parts > 1 ? work.parameters.clock(launch) : nullptr, parts, rowCount, divideUp(rowCount, parts)};
    }

    HALITE_INLINE Range rows() const
    {
        const int begin = clock ? int(clock->step % parts) * rowsInPart : 0;
        return {std::min(begin, rowCount), std::min(begin + rowsInPart, rowCount)};
    }
};

/// The search, prune and force kernels for one kind of device.
class PairBackend {
public:
    virtual ~PairBackend() = default;

    virtual std::string description() const = 0;

    /// Builds the outer list. It grows as needed, and never leaves a pair out. May wait for the stream.
    virtual void search(const PairWork& work, const ListRadii& radii) = 0;

    /// Renews this step's part of the inner list from the outer one. `name` is for the timers.
    virtual void prune(const PairWork& work, const char* name, int parts, const ListRadii& radii) = 0;

    /// Adds the inner list's forces to the slots and, on steps that sum, their energies and virial to `sums`.
    virtual void addForces(const PairWork& work, const char* name, SumTarget<PairSums> sums, Piece piece) = 0;
};

} // namespace halite
