// The forces of one step: what runs in which stream, and the events between them. docs/architecture.md draws it.
// The pairs and the halo are its skeleton. Every other force is a ForceProvider, and fills a slot in it.
#pragma once

#include "domdec/halo.hpp"
#include "md/domain.hpp"
#include "md/force_providers.hpp"
#include "md/force_sum_buffers.hpp"
#include "md/load_meter.hpp"
#include "md/streams.hpp"
#include "nbnxm/pair_forces.hpp"

namespace halite {

std::unique_ptr<PairBackend> pairBackendFor(Device& device, bool reproducible);

/// All members but the getters are collective.
class ForceSchedule {
public:
    /// `parameters` are those on the device of the forces. `model` must outlive this.
    ForceSchedule(const Model& model, const RunPlan& plan, const Methods& methods, Streams& streams,
                  StepParameters& parameters, Domain& domain);

    /// Takes the list, the halo's reach and the providers' margin for the next search. If the halo is known to
    /// reach over every term, `termsFit` saves the global collective that counts them.
    void setPlan(const ListPlan& list, Reach reach, double margin, bool termsFit = false);

    /// Whether the search can be apart from its step, which may then be a CUDA graph. A halo and the host's positions
    /// come within the step.
    bool canSearchApart() const { return !hasHalo() && !streams_.stateIsApart(); }
    /// Does the search for the next step. The domain must have been repartitioned since the last.
    void searchApart();
    /// If the work has a search, the domain must have just been repartitioned. On return, work in the state's stream
    /// may use forces(). Unless the state is on the host, the GPU is still busy.
    void compute(const StepWork& work, const Lambdas& lambdas);
    bool hasHostForces() const { return hasHostForces_; }
    /// Between steps: throws SharedError if a provider has reported a ForceFault. If any can, it waits for the stream.
    void checkFaults();
    /// Has the update's stream wait for the work that outlasts the forces. Each step ends with this, so that the next
    /// one, or its CUDA graph, depends on that stream alone.
    void joinStreams();

    /// On the home atoms, on the state's device.
    const Buffer<Vec3>& forces() const { return onStateDevice(forces_); }
    /// Likewise, after a step with StepWork::slowForces: the forces that move the atoms, in which the slow ones count
    /// as many times as multiple time stepping has it for that step.
    const Buffer<Vec3>& weightedForces() const { return onStateDevice(slowForces_); }
    /// After a step with the virial: waits for the sums, and returns this rank's share.
    ForceSums collectSums(const Lambdas& lambdas);
    /// Likewise, after a step that reports energies. It is empty if there are no energy groups.
    std::vector<GroupPairEnergies> collectGroupEnergies();

    // These three are of this rank alone, and not collective.

    /// Whether, since the last call, an atom has gone further from its domain than some provider can follow.
    bool marginWasExceeded();
    bool hasTermLongerThan(double distance);
    /// Of the latest search.
    TermCount termCount() const { return terms_; }

    /// How far the halo has had to reach for bonded terms that outgrew the plan, in nm; 0 if none has.
    double bondedReach() const { return bondedReach_; }

    const PairForces& pairs() const { return pairs_; }
    const Halo& halo() const { return halo_; }
    const ForceProviders& providers() const { return providers_; }
    /// It is recorded once the clock shows the present step, before any force is computed.
    const Event& stepCounted() const { return events_.stepCounted; }
    LoadMeter& loadMeter() { return meter_; }

private:
    /// A provider that has a stream of its own.
    struct SideStream {
        explicit SideStream(ForceProvider& provider);

        ForceProvider& provider;
        Stream& stream;
        Event done, idle;
    };

    struct Events {
        explicit Events(Device& device);

        Event xUpdated, stepCounted, localDone, localPruneDone, haloPlanned, gridReady, termsAssigned,
            miscOpsAndLocalH2DDone, nonLocalDone, haloForcesReceived, nonLocalPruneDone, localForceReductionDone;
    };

    /// Forces on the home atoms, with a copy for the host if the state is there.
    struct HomeForces {
        HomeForces(Device& device, const char* name, const char* nameOnHost);

        Buffer<Vec3> onDevice, onHost;
    };

    /// One run through the timeline. A step has one, unless multiple time stepping has slow pairs or listed terms.
    /// Those add to the same slots as the fast ones, so the slow forces then get a pass of their own, before the fast.
    struct Pass {
        ForceContext context;
        bool hasFast = true, hasSlow = true;
        bool isFirst = true, isLast = true;

        bool has(bool isSlow) const { return isSlow ? hasSlow : hasFast; }
        bool has(const ForceProvider& provider) const { return has(provider.needs().isSlow); }
        bool searches() const { return isFirst && context.work.search; }
    };

    const Buffer<Vec3>& onStateDevice(const HomeForces& forces) const
    {
        return streams_.stateIsApart() ? forces.onHost : forces.onDevice;
    }
    const Buffer<Vec3>& positions() const { return streams_.stateIsApart() ? positionsCopy_ : home_.positions(); }
    const Buffer<AtomIdentity>& identities() const
    {
        return streams_.stateIsApart() ? identitiesCopy_ : home_.identities();
    }
    bool hasHalo() const { return ranks_.size() > 1; }

    void run(const Pass& pass);
    void publishPositions(const StepWork& work, bool isFirstPass);
    void search();
    DomainAtoms domainAtoms(Reach reach) const;
    bool buildGridAndAssignTerms(Reach reach);
    void launchSideBySide(const Pass& pass);
    void workInTurns(const Pass& pass);
    void startLocal(const Pass& pass);
    void finishLocal(const Pass& pass);
    void startNonLocal(const Pass& pass);
    void finishNonLocal(const Pass& pass);
    void finishSideStreams(const Pass& pass);
    void addPairForces(Locality locality, const Pass& pass, Piece piece = {});
    void addProviderForces(Stream& stream, Locality locality, const Pass& pass);
    void prune(Locality locality, const Pass& pass);
    void reduce(const Pass& pass);
    void reduceSlowSideStreams();
    void finishOnHost(const Lambdas& lambdas);
    void handOver(const StepWork& work);
    void spreadAndCombine(const StepWork& work, Buffer<Vec3> HomeForces::* where, Buffer<double>& sums);

    const Model& model_;
    Communicator ranks_;
    Streams& streams_;
    StepParameters& parameters_;
    const HomeAtoms& home_;
    VirtualSites& sites_;
    Reach reach_;
    double margin_, bondedReach_ = 0;
    bool reproducible_, termsFit_ = false;
    TermCount terms_;
    LoadMeter meter_;
    Halo halo_;
    PairForces pairs_;
    SumLayout sumLayout_;
    SumSlot<PairSums> pairSums_;
    SumSlot<Tensor> siteVirial_;
    ForceProviders providers_;
    bool hasHostForces_ = false, mayFault_ = false;
    std::deque<SideStream> sideStreams_;
    ForceSumBuffers sums_;
    std::optional<GroupEnergies> groupEnergies_;
    Buffer<ForceFault> fault_;
    Buffer<Vec3> positionsCopy_;
    HomeForces forces_, slowForces_;
    Buffer<AtomIdentity> identitiesCopy_;
    Events events_;
};

} // namespace halite
