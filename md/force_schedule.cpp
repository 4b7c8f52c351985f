#include "md/force_schedule.hpp"

#include "nbnxm_cpu/cpu_backend.hpp"
#include "nbnxm_gpu/gpu_backend.hpp"
#include "physics/electrostatics.hpp"
#include "physics/lj_pme.hpp"

#include <fmt/format.h>

#include <utility>

namespace halite {

std::unique_ptr<PairBackend> pairBackendFor(Device& device, bool reproducible)
{
    if (device.isCpu()) return std::make_unique<CpuPairBackend>();
    return std::make_unique<GpuPairBackend>(device, reproducible);
}

ForceSchedule::Events::Events(Device& device)
    : xUpdated(device, "x_updated"), stepCounted(device, "step_counted"), localDone(device, "local_done"),
      localPruneDone(device, "local_prune_done"), meshCleared(device, "mesh_cleared"),
      haloPlanned(device, "halo_planned"), gridReady(device, "grid_ready"),
      miscOpsAndLocalH2DDone(device, "misc_ops_and_local_H2D_done"), nonLocalDone(device, "nonlocal_done"),
      haloForcesReceived(device, "halo_f_received"), nonLocalPruneDone(device, "nonlocal_prune_done"),
      pmeDone(device, "pme_done"), localForceReductionDone(device, "local_f_reduction_done")
{
}

ForceSchedule::ForceSchedule(const Model& model, const RunPlan& plan, Streams& streams, Domain& domain)
    : ranks_(streams.routes().ranks()), streams_(streams), home_(domain.atoms), sites_(domain.sites),
      reach_(plan.reach), meshMargin_(plan.pme.margin), reproducible_(plan.reproducible),
      coulombSelfEnergy_(coulombSelfEnergy(model)), ljSelfEnergy_(ljSelfEnergy(model)), dispersionTail_(model),
      meter_({&streams.local(), &streams.nonLocal()}), halo_(streams.routes(), streams.nonLocal()),
      pairs_(model, plan.list, plan.survey.density, pairBackendFor(streams.local().device(), plan.reproducible),
             {&streams.local(), &streams.nonLocal()}, plan.reproducible),
      listed_(model.topology, streams.local()), positionsCopy_(streams.local().device(), "home positions on the GPU"),
      forces_(streams.local().device(), "home forces"),
      forcesOnHost_(streams.local().device().host(), "home forces on the host"),
      identitiesCopy_(streams.local().device(), "home identities on the GPU"),
      sums_(uploaded(streams.local(), "force sums", std::vector<ForceSums>(1))),
      sumsOnHost_(streams.local().device().host(), "force sums on the host", 1), events_(streams.local().device())
{
    if (model.settings.interactions.hasMesh())
        pme_.emplace(model, plan.pme, streams.routes(), streams.pme(), PmeOptions{plan.reproducible, plan.timesFfts});
    if (const auto& names = model.settings.energyGroups; !names.empty())
        groupEnergies_.emplace(streams.local(), int(names.size()), plan.survey.classes);
}

void ForceSchedule::compute(const ForceWork& work, const Box& box)
{
    Buffer<ForceSums>* const sums = work.output == Output::forcesAndSums ? &sums_ : nullptr;
    publishPositions(work);
    if (work.searches)
        search(box); // brings in the halo's positions too
    else if (hasHalo())
        halo_.startPositions(positions(), box);
    if (pme_) pme_->start(positions(), box);
    if (streams_.local().device().isCpu())
        workInTurns(work, box, sums);
    else
        launchSideBySide(work, box, sums);
    reduce(box, sums);
}

void ForceSchedule::launchSideBySide(const ForceWork& work, const Box& box, Buffer<ForceSums>* sums)
{
    startLocal(work);
    addPairForces(Locality::local, work, box, sums); // hides the exchange of positions
    finishLocal(work, box, sums);
    if (hasHalo()) startNonLocal(work, box, sums);
    finishPme(box, sums);
    if (hasHalo()) finishNonLocal(work, box);
}

/// A CPU has no stream that the mesh's work could overtake the pairs in. So it does them in pieces, and between those
/// takes the mesh as far as its messages have come. The non-local pairs go in the middle, which hides both halos.
void ForceSchedule::workInTurns(const ForceWork& work, const Box& box, Buffer<ForceSums>* sums)
{
    const auto keepUp = [&] {
        if (pme_) pme_->keepUp(positions(), box, sums);
    };
    startLocal(work);
    for (Piece piece{0, hasHalo() ? 10 : 1}; piece.index < piece.count; piece.index++) {
        if (hasHalo() && piece.index == piece.count / 2) startNonLocal(work, box, sums), keepUp();
        addPairForces(Locality::local, work, box, sums, piece), keepUp();
    }
    finishLocal(work, box, sums), keepUp();
    if (hasHalo()) finishNonLocal(work, box);
    finishPme(box, sums);
}

void ForceSchedule::finishPme(const Box& box, Buffer<ForceSums>* sums)
{
    if (!pme_) return;
    pme_->finish(positions(), box, sums);
    streams_.pme().record(events_.pmeDone);
    pme_->clearMesh();
}

void ForceSchedule::publishPositions(const ForceWork& work)
{
    Stream& update = streams_.update();
    if (streams_.stateIsApart()) {
        positionsCopy_.resize(home_.count()), identitiesCopy_.resize(home_.count());
        copy(update, "local x H2D", positionsCopy_, home_.positions());
        if (work.searches) copy(update, "search: identities H2D", identitiesCopy_, home_.identities());
    }
    update.record(events_.xUpdated);
    streams_.local().wait(events_.xUpdated);
    if (pme_) streams_.pme().wait(events_.xUpdated);
    if (hasHalo()) streams_.nonLocal().wait(events_.xUpdated);
}

void ForceSchedule::setPlan(const ListPlan& list, Reach reach, double meshMargin)
{
    pairs_.setPlan(list);
    reach_ = reach;
    meshMargin_ = meshMargin;
}

DomainAtoms ForceSchedule::domainAtoms(const Box& box, Reach reach) const
{
    const DomainGrid& domains = home_.grid();
    return {.sets = {{positions(), identities(), domainBounds(domains, ranks_.rank(), box, reach, false)},
                     {halo_.positions(), halo_.identities(), domainBounds(domains, ranks_.rank(), box, reach, true)}},
            .box = box,
            .periodic = domains.periodic()};
}

/// Returns whether a halo of that reach has given every bonded term to some rank.
bool ForceSchedule::buildGridAndAssignTerms(const Box& box, Reach reach)
{
    if (hasHalo()) {
        halo_.plan(positions(), identities(), home_.grid(), box, reach);
        streams_.nonLocal().record(events_.haloPlanned);
        streams_.local().wait(events_.haloPlanned);
    }
    pairs_.buildGrid(domainAtoms(box, reach));
    if (hasHalo()) streams_.local().record(events_.gridReady);
    return ranks_.sum(listed_.assign(pairs_.grid().atoms(), box, home_.grid().periodic())) == listed_.totalTerms();
}

void ForceSchedule::search(const Box& box)
{
    const ProfilerRange range("search");
    Stream& nonLocal = streams_.nonLocal();
    forces_.resize(home_.count());
    if (streams_.stateIsApart()) forcesOnHost_.resize(home_.count());
    if (pme_) {
        pme_->cover(regionsOf(home_.grid()), meshMargin_, box);
        pme_->sortAtoms(domainAtoms(box, reach_).sets.local, box);
    }

    // The halo's width shows in the order of sums, so a reproducible run does not keep what earlier searches needed.
    Reach reach{std::max(reach_.interaction, reproducible_ ? 0 : bondedReach_), reach_.group};
    while (!buildGridAndAssignTerms(box, reach)) {
        if (!reach.widen(box))
            throw SharedError("a bonded term spans half the box or more, so that its periodic image is ambiguous; "
                              "enlarge the box");
        bondedReach_ = std::max(bondedReach_, reach.interaction);
    }
    pairs_.search(Locality::local, box);
    if (!hasHalo()) return;
    nonLocal.wait(events_.gridReady);
    pairs_.search(Locality::nonLocal, box);
    nonLocal.record(events_.nonLocalPruneDone);
}

void ForceSchedule::startLocal(const ForceWork& work)
{
    Stream& local = streams_.local();
    // Waits for what came before a join are needless, and CUDA refuses those that lead into or out of a graph.
    const bool joined = std::exchange(streamsAreJoined_, false);
    if (hasHalo() && !joined) local.wait(halo_.forcesSent());
    // The prune reads the x+q that is about to be overwritten. A search has one of its own.
    if (hasHalo() && (!joined || work.searches)) local.wait(events_.nonLocalPruneDone);
    pairs_.grid().positionsIn(local, Locality::local, positions());
    // The non-local kernel reads the home atoms' x+q and adds to their forces, so this must come after they are set.
    local.record(events_.miscOpsAndLocalH2DDone);
}

void ForceSchedule::finishLocal(const ForceWork& work, const Box& box, Buffer<ForceSums>* sums)
{
    Stream &local = streams_.local(), &update = streams_.update();
    local.record(events_.localDone);
    if (work.clock && work.clock->countsOnDevice()) {
        work.clock->tick();
        update.record(events_.stepCounted);
        local.wait(events_.stepCounted);
    }
    prune(Locality::local, work, box); // beside the update
    update.wait(events_.miscOpsAndLocalH2DDone);
    addListedForces(update, Locality::local, work, box, sums);
}

void ForceSchedule::addPairForces(Locality locality, const ForceWork& work, const Box& box, Buffer<ForceSums>* sums,
                                  Piece piece)
{
    meter_.count(
        [&] { pairs_.addForces(locality, box, sums, piece, hasHalo() ? meter_.kernelTimes(locality) : nullptr); });
    if (work.groupEnergies && groupEnergies_ && piece.index == 0)
        pairs_.addGroupEnergies(locality, box, *groupEnergies_);
}

void ForceSchedule::prune(Locality locality, const ForceWork& work, const Box& box)
{
    if (work.clock) meter_.count([&] { pairs_.rollingPrune(locality, box, *work.clock); });
}

void ForceSchedule::addListedForces(Stream& stream, Locality locality, const ForceWork& work, const Box& box,
                                    Buffer<ForceSums>* sums)
{
    meter_.count([&] { listed_.addForces(stream, locality, box, pairs_.grid().atoms(), sums); });
    if (work.groupEnergies && groupEnergies_)
        listed_.addGroupEnergies(stream, locality, box, pairs_.grid().atoms(), *groupEnergies_);
}

void ForceSchedule::startNonLocal(const ForceWork& work, const Box& box, Buffer<ForceSums>* sums)
{
    Stream& nonLocal = streams_.nonLocal();
    if (!work.searches) halo_.finishPositions();
    nonLocal.wait(events_.miscOpsAndLocalH2DDone);
    pairs_.grid().positionsIn(nonLocal, Locality::nonLocal, halo_.positions());
    addPairForces(Locality::nonLocal, work, box, sums);
    addListedForces(nonLocal, Locality::nonLocal, work, box, sums);
    nonLocal.record(events_.nonLocalDone);
    pairs_.grid().forcesOut(nonLocal, Locality::nonLocal, nullptr, halo_.forces());
    halo_.startForces();
}

void ForceSchedule::finishNonLocal(const ForceWork& work, const Box& box)
{
    Stream& nonLocal = streams_.nonLocal();
    halo_.finishForces();
    nonLocal.record(events_.haloForcesReceived);
    if (work.clock && work.clock->countsOnDevice()) nonLocal.wait(events_.stepCounted);
    prune(Locality::nonLocal, work, box);
    nonLocal.record(events_.nonLocalPruneDone);
}

void ForceSchedule::reduce(const Box& box, Buffer<ForceSums>* sums)
{
    Stream& update = streams_.update();
    update.wait(events_.localDone);
    if (pme_) update.wait(events_.pmeDone);
    if (hasHalo()) update.wait(events_.nonLocalDone);
    pairs_.grid().forcesOut(update, Locality::local, pme_ ? &pme_->forces() : nullptr, forces_);
    if (hasHalo()) {
        update.wait(events_.haloForcesReceived);
        halo_.addReturnedForces(update, forces_);
    }
    if (!streams_.stateIsApart()) sites_.spreadForces(box, forces_, sums);
    if (sums) {
        copy(update, "sums D2H", sumsOnHost_, sums_);
        clear(update, "clear sums", sums_);
    }
    if (streams_.stateIsApart()) copy(update, "local f D2H", forcesOnHost_, forces_);
    update.record(events_.localForceReductionDone);
    if (!streams_.stateIsApart()) return;
    streams_.state().wait(events_.localForceReductionDone);
    sites_.spreadForces(box, forcesOnHost_, sums ? &sumsOnHost_ : nullptr);
}

ForceSchedule::Measures ForceSchedule::takeMeasures()
{
    const LoadReading load = meter_.take();
    Measures measures{load.seconds};
    if (streams_.local().device().isCpu()) return measures;
    for (const Period& exchange : halo_.latestExchanges()) {
        measures.halo.seconds += exchange.seconds();
        if (exchange.seconds() > 0) measures.halo.hidden += exchange.within(load.localKernel).seconds();
    }
    return measures;
}

StepTraffic ForceSchedule::traffic() const
{
    return {halo_.traffic(), pme_ ? pme_->windowTraffic() : Traffic{}, pme_ ? pme_->transposeTraffic() : Traffic{}};
}

void ForceSchedule::joinStreams()
{
    streamsAreJoined_ = true;
    streams_.local().record(events_.localPruneDone);
    streams_.update().wait(events_.localPruneDone);
    if (hasHalo()) {
        streams_.nonLocal().record(events_.nonLocalPruneDone);
        streams_.update().wait(events_.nonLocalPruneDone);
    }
    if (!pme_) return;
    streams_.pme().record(events_.meshCleared);
    streams_.update().wait(events_.meshCleared);
}

ForceSums ForceSchedule::collectSums(const Box& box)
{
    events_.localForceReductionDone.waitOnHost();
    Launch launch(sumsOnHost_.device(), "read sums");
    ForceSums sums = launch.read(sumsOnHost_).front();
    if (ranks_.isRoot()) {
        sums[EnergyKind::coulombShortRange] += coulombSelfEnergy_;
        sums[EnergyKind::ljShortRange] += ljSelfEnergy_;
        sums[EnergyKind::dispersionCorrection] = dispersionTail_.energy(box.volume());
        sums.virial += dispersionTail_.virial(box.volume());
    }
    return sums;
}

std::vector<GroupPairEnergies> ForceSchedule::collectGroupEnergies()
{
    return groupEnergies_ ? groupEnergies_->take(streams_.update()) : std::vector<GroupPairEnergies>();
}

} // namespace halite
