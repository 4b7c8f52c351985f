// A kind of force other than the short-range pairs. GROMACS calls this IForceProvider.
#pragma once

#include "core/forces/device_sums.hpp"
#include "core/forces/group_energies.hpp"
#include "core/forces/slotted_atoms.hpp"
#include "core/forces/step_parameters.hpp"
#include "core/forces/step_work.hpp"

namespace halite {

/// A rank's atoms right after they have migrated.
struct RepartitionContext {
    AtomSet home;
    const Box& box;
    std::span<const Region> domains; ///< by rank
    double margin; ///< how far atoms are expected to get outside their domain before the next search, nm
};

/// What a provider works on in one step.
struct ForceContext {
    const StepWork& work;
    const StepParameters& parameters;
    const Buffer<Vec3>& positions; ///< of the home atoms, in the domain's order
    SlottedAtoms& atoms;           ///< home and halo, in the pair kernel's order
    Buffer<double>* sums;          ///< for SumSlot::in(); null unless work.virial
    GroupEnergies* groupEnergies;  ///< null unless work.energies and there are energy groups
};

/// Terms that need several atoms on one rank. If the ranks find too few between them, the search widens the halo.
struct TermCount {
    std::int64_t onThisRank = 0, inSystem = 0;
};

/// A provider overrides the hooks of the places where it works. All of them are collective. Those of a step may be
/// recorded in a CUDA graph, so they take what changes from the StepParameters, and neither allocate nor wait.
class ForceProvider {
public:
    struct Needs {
        Stream* ownStream = nullptr; ///< if it has one, start() to forces() are called
        bool clock = false;          ///< whether work in that stream reads the step or the time
    };

    virtual ~ForceProvider() = default;
    virtual Needs needs() const { return {}; }

    // At a search.

    virtual void onRepartition(const RepartitionContext& /*context*/) {}
    /// The slots have been filled, in the local stream. It is called again if the halo has to be widened.
    virtual TermCount onSearch(const SlottedAtoms& /*atoms*/, const Box& /*box*/, const Int3& /*periodic*/)
    {
        return {};
    }

    // Beside the pair kernels.

    /// Adds to the slots' forces in `stream`. Local work may use the home atoms, and non-local work the halo too.
    virtual void addForces(Stream& /*stream*/, Locality /*locality*/, const ForceContext& /*context*/) {}

    // In a stream of its own, which has waited for the positions.

    virtual void start(const ForceContext& /*context*/) {}
    /// For a CPU, between pieces of other work: goes on as far as the messages that have come allow.
    virtual void keepUp(const ForceContext& /*context*/) {}
    /// It may hold the host for messages that come by MPI.
    virtual void finish(const ForceContext& /*context*/) {}
    /// Work that the forces of this step need not wait for.
    virtual void prepareNextStep() {}
    /// On the home atoms, in the domain's order.
    virtual const Buffer<Vec3>* forces() const { return nullptr; }

    // On the host.

    /// Adds what follows from the box alone. It is called on the root only.
    virtual void addAnalyticTerms(ForceSums& /*sums*/, const Box& /*box*/) const {}
    /// Whether an atom has gone further than the margin since the last call. The steps are then repeated with a wider
    /// one.
    virtual bool marginWasExceeded() { return false; }
};

/// Adds one force on each atom to another.
void addForces(Stream& stream, const Buffer<Vec3>& more, Buffer<Vec3>& forces);

} // namespace halite
