// The forces of one step: what runs in which stream, and the events between them. docs/architecture.md draws it.
#pragma once

#include "domdec/halo.hpp"
#include "listed/listed_forces.hpp"
#include "md/domain.hpp"
#include "md/load_meter.hpp"
#include "md/streams.hpp"
#include "nbnxm/pair_forces.hpp"
#include "physics/dispersion_correction.hpp"
#include "pme/pme.hpp"

namespace halite {

std::unique_ptr<PairBackend> pairBackendFor(Device& device, bool reproducible);

struct ForceWork {
    bool searches = true; ///< if so, the domain has just been repartitioned
    Output output = Output::forces;
    bool groupEnergies = false; ///< if there are energy groups
    StepClock* clock = nullptr; ///< null if the list is not to outlast this step
};

/// Of a step's two halo exchanges, each from the start of packing to the arrival.
struct HaloTime {
    double seconds = 0;
    double hidden = 0; ///< those of them during which the local pair kernel ran
};

struct StepTraffic {
    Traffic halo, meshWindows, meshTransposes;
};

class ForceSchedule {
public:
    ForceSchedule(const Model& model, const RunPlan& plan, Streams& streams, Domain& domain);

    /// On return, work in the state's stream may use forces(). Unless the state is on the host, the GPU is still busy.
    void compute(const ForceWork& work, const Box& box);

    /// Takes the list, the halo's reach and the mesh's margin for the next search.
    void setPlan(const ListPlan& list, Reach reach, double meshMargin);
    /// How far the halo has had to reach for bonded terms that outgrew the plan, in nm; 0 if none has.
    double bondedReach() const { return bondedReach_; }

    /// Whether no charged atom has left its rank's part of the PME mesh since the last call. Collective.
    bool meshHeld() { return !pme_ || pme_->windowsHeld(); }

    /// Has the update's stream wait for the work that outlasts the forces, as the end of a replay must.
    void joinStreams();

    /// On the home atoms, on the state's device.
    const Buffer<Vec3>& forces() const { return streams_.stateIsApart() ? forcesOnHost_ : forces_; }

    /// After a step with sums: waits for them, and returns this rank's share.
    ForceSums collectSums(const Box& box);
    /// Likewise, after a step with group energies. It is empty if there are no energy groups.
    std::vector<GroupPairEnergies> collectGroupEnergies();

    struct Measures {
        double load;   ///< since the last call; see LoadMeter
        HaloTime halo; ///< of the latest step, on a GPU
    };
    /// With several ranks. It waits for the pair streams.
    Measures takeMeasures();
    StepTraffic traffic() const;

    const PairForces& pairs() const { return pairs_; }

private:
    const Buffer<Vec3>& positions() const { return streams_.stateIsApart() ? positionsCopy_ : home_.positions(); }
    const Buffer<AtomIdentity>& identities() const
    {
        return streams_.stateIsApart() ? identitiesCopy_ : home_.identities();
    }
    bool hasHalo() const { return ranks_.size() > 1; }

    void publishPositions(const ForceWork& work);
    void search(const Box& box);
    DomainAtoms domainAtoms(const Box& box, Reach reach) const;
    bool buildGridAndAssignTerms(const Box& box, Reach reach);
    void addListedForces(Stream& stream, Locality locality, const ForceWork& work, const Box& box,
                         Buffer<ForceSums>* sums);
    void addPairForces(Locality locality, const ForceWork& work, const Box& box, Buffer<ForceSums>* sums,
                       Piece piece = {});
    void prune(Locality locality, const ForceWork& work, const Box& box);
    void launchSideBySide(const ForceWork& work, const Box& box, Buffer<ForceSums>* sums);
    void workInTurns(const ForceWork& work, const Box& box, Buffer<ForceSums>* sums);
    void startLocal(const ForceWork& work);
    void finishLocal(const ForceWork& work, const Box& box, Buffer<ForceSums>* sums);
    void finishPme(const Box& box, Buffer<ForceSums>* sums);
    void startNonLocal(const ForceWork& work, const Box& box, Buffer<ForceSums>* sums);
    void finishNonLocal(const ForceWork& work, const Box& box);
    void reduce(const Box& box, Buffer<ForceSums>* sums);

    Communicator ranks_;
    Streams& streams_;
    const HomeAtoms& home_;
    VirtualSites& sites_;
    Reach reach_;
    double meshMargin_, bondedReach_ = 0;
    bool reproducible_;
    double coulombSelfEnergy_, ljSelfEnergy_;
    DispersionTail dispersionTail_;
    LoadMeter meter_;
    Halo halo_;
    PairForces pairs_;
    ListedForces listed_;
    std::optional<GroupEnergies> groupEnergies_;
    std::optional<Pme> pme_;
    Buffer<Vec3> positionsCopy_, forces_, forcesOnHost_;
    Buffer<AtomIdentity> identitiesCopy_;
    Buffer<ForceSums> sums_, sumsOnHost_;
    bool streamsAreJoined_ = false;

    struct Events {
        explicit Events(Device& device);

        Event xUpdated, stepCounted, localDone, localPruneDone, meshCleared, haloPlanned, gridReady,
            miscOpsAndLocalH2DDone, nonLocalDone, haloForcesReceived, nonLocalPruneDone, pmeDone,
            localForceReductionDone;
    } events_;
};

} // namespace halite
