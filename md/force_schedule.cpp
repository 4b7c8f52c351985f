#include "md/force_schedule.hpp"

#include "md/force_fault_message.hpp"
#include "nbnxm_cpu/cpu_backend.hpp"
#include "nbnxm_gpu/gpu_backend.hpp"

#include <algorithm>
#include <utility>

namespace halite {

std::unique_ptr<PairBackend> pairBackendFor(Device& device, bool reproducible)
{
    if (device.isCpu()) return std::make_unique<CpuPairBackend>();
    return std::make_unique<GpuPairBackend>(device, reproducible);
}

ForceSchedule::SideStream::SideStream(ForceProvider& provider)
    : provider(provider), stream(*provider.needs().ownStream), done(stream.device(), "provider_done"),
      idle(stream.device(), "provider_idle")
{
}

ForceSchedule::Events::Events(Device& device)
    : xUpdated(device, "x_updated"), stepCounted(device, "step_counted"), localDone(device, "local_done"),
      localPruneDone(device, "local_prune_done"), haloPlanned(device, "halo_planned"), gridReady(device, "grid_ready"),
      termsAssigned(device, "terms_assigned"), miscOpsAndLocalH2DDone(device, "misc_ops_and_local_H2D_done"),
      nonLocalDone(device, "nonlocal_done"), haloForcesReceived(device, "halo_f_received"),
      nonLocalPruneDone(device, "nonlocal_prune_done"), localForceReductionDone(device, "local_f_reduction_done")
{
}

ForceSchedule::HomeForces::HomeForces(Device& device, const char* name, const char* nameOnHost)
    : onDevice(device, name), onHost(device.host(), nameOnHost)
{
}

ForceSchedule::ForceSchedule(const Model& model, const RunPlan& plan, const Methods& methods, Streams& streams,
                             StepParameters& parameters, Domain& domain)
    : model_(model), ranks_(streams.routes().ranks()), streams_(streams), parameters_(parameters), home_(domain.atoms),
      sites_(domain.sites), reach_(plan.reach), margin_(plan.pme.margin), reproducible_(plan.reproducible),
      meter_({&streams.local(), &streams.nonLocal()}), halo_(streams.routes(), streams.nonLocal(), parameters),
      pairs_(model, plan.split(), plan.list, plan.survey.density,
             pairBackendFor(parameters.device(), plan.reproducible), {&streams.local(), &streams.nonLocal()},
             parameters, plan.reproducible),
      sumLayout_(int(model.settings.freeEnergy.states.size()), model.settings.freeEnergy.isSteered),
      pairSums_(sumLayout_.reserve(energy::coulombShortRange, energy::ljShortRange)),
      siteVirial_(sumLayout_.reserveVirial()),
      providers_(makeProviders(
          {model, streams.routes(), streams.update(), parameters, sumLayout_, pairs_, plan.split()}, plan, methods)),
      sums_(streams.update(), sumLayout_, energyTermsOf(model, methods)),
      fault_(uploaded(streams.update(), "force fault", std::vector<ForceFault>(1))),
      positionsCopy_(parameters.device(), "home positions on the GPU"),
      forces_(parameters.device(), "home forces", "home forces on the host"),
      slowForces_(parameters.device(), "slow forces", "slow forces on the host"),
      identitiesCopy_(parameters.device(), "home identities on the GPU"), events_(parameters.device())
{
    for (const auto& provider : providers_.all) {
        const ForceProvider::Needs needs = provider->needs();
        if (needs.ownStream) sideStreams_.emplace_back(*provider);
        hasHostForces_ = hasHostForces_ || needs.host;
        mayFault_ = mayFault_ || needs.faults;
    }
    if (const auto& names = model.settings.energyGroups; !names.empty())
        groupEnergies_.emplace(streams.local(), int(names.size()), plan.survey.classes);
}

void ForceSchedule::setPlan(const ListPlan& list, Reach reach, double margin, bool termsFit)
{
    termsFit_ = termsFit;
    pairs_.setPlan(list);
    reach_ = reach;
    margin_ = margin;
}

void ForceSchedule::checkFaults()
{
    if (!mayFault_) return;
    std::vector<ForceFault> faults = ranks_.gather<ForceFault>(download(streams_.update(), fault_), true);
    std::erase_if(faults, [](const ForceFault& fault) { return fault.cause == ForceFault::none; });
    if (!faults.empty()) throw SharedError(messageOf(std::ranges::min(faults, {}, &ForceFault::step), model_.topology));
}

void ForceSchedule::compute(const StepWork& work, const Lambdas& lambdas)
{
    const ForceContext context{
        .work = work,
        .parameters = parameters_,
        .positions = positions(),
        .atoms = pairs_.grid().atoms(),
        .sums = work.virial ? &sums_.onDevice() : nullptr,
        .groupEnergies = work.energies && groupEnergies_ ? &*groupEnergies_ : nullptr,
        .foreignEnergies = {work.foreignEnergies ? &sums_.onDevice() : nullptr, sumLayout_.foreignEnergies()},
        .fault = fault_};
    if (work.slowForces && model_.settings.multipleSteps.hasSlowShortRange()) {
        run({.context = context, .hasFast = false, .isLast = false});
        joinStreams();
        run({.context = context, .hasSlow = false, .isFirst = false});
    } else {
        run({.context = context, .hasSlow = work.slowForces || !work.isDynamics});
    }
    if (work.hostForces) finishOnHost(lambdas);
    handOver(work);
}

void ForceSchedule::run(const Pass& pass)
{
    publishPositions(pass.context.work, pass.isFirst);
    if (pass.searches())
        search(); // brings in the halo's positions too
    else if (hasHalo())
        halo_.startPositions(positions());
    for (const SideStream& side : sideStreams_)
        if (pass.has(side.provider)) side.provider.start(pass.context);
    if (parameters_.device().isCpu())
        workInTurns(pass);
    else
        launchSideBySide(pass);
    reduce(pass);
}

void ForceSchedule::launchSideBySide(const Pass& pass)
{
    startLocal(pass);
    addPairForces(Locality::local, pass); // hides the exchange of positions
    finishLocal(pass);
    if (hasHalo()) startNonLocal(pass);
    finishSideStreams(pass);
    if (hasHalo()) finishNonLocal(pass);
}

/// A CPU has no stream in which PME could overtake the pairs. So it does the pairs in pieces, and between those takes
/// PME as far as its messages have come. The non-local pairs go in the middle, which hides both halo exchanges.
void ForceSchedule::workInTurns(const Pass& pass)
{
    const auto keepUp = [&] {
        for (const SideStream& side : sideStreams_)
            if (pass.has(side.provider)) side.provider.keepUp(pass.context);
    };
    startLocal(pass);
    for (Piece piece{0, hasHalo() ? 10 : 1}; piece.index < piece.count; piece.index++) {
        if (hasHalo() && piece.index == piece.count / 2) {
            startNonLocal(pass);
            keepUp();
        }
        addPairForces(Locality::local, pass, piece);
        keepUp();
    }
    finishLocal(pass);
    keepUp();
    if (hasHalo()) finishNonLocal(pass);
    finishSideStreams(pass);
}

void ForceSchedule::publishPositions(const StepWork& work, bool isFirstPass)
{
    Stream& update = streams_.update();
    if (streams_.stateIsApart() && isFirstPass) {
        positionsCopy_.resize(home_.count());
        identitiesCopy_.resize(home_.count());
        copy(update, "local x H2D", positionsCopy_, home_.positions());
        if (work.search) copy(update, "search: identities H2D", identitiesCopy_, home_.identities());
    }
    update.record(events_.xUpdated);
    // The pair kernels do not read the clock, so it ticks beside them.
    if (work.isDynamics && isFirstPass) parameters_.tick();
    update.record(events_.stepCounted);

    streams_.local().wait(events_.xUpdated);
    for (const SideStream& side : sideStreams_)
        side.stream.wait(side.provider.needs().clock ? events_.stepCounted : events_.xUpdated);
    if (hasHalo()) streams_.nonLocal().wait(events_.xUpdated);
}

DomainAtoms ForceSchedule::domainAtoms(Reach reach) const
{
    const DomainGrid& domains = home_.grid();
    const Box& box = parameters_.box();
    return {.sets = {{positions(), identities(), domainBounds(domains, ranks_.rank(), box, reach, false)},
                     {halo_.positions(), halo_.identities(), domainBounds(domains, ranks_.rank(), box, reach, true)}},
            .box = box,
            .periodic = domains.periodic()};
}

/// Returns whether a halo of that reach has given every bonded term to some rank.
bool ForceSchedule::buildGridAndAssignTerms(Reach reach)
{
    if (hasHalo()) {
        halo_.plan(positions(), identities(), home_.grid(), reach);
        streams_.nonLocal().record(events_.haloPlanned);
        streams_.local().wait(events_.haloPlanned);
    }
    pairs_.buildGrid(domainAtoms(reach));
    streams_.local().record(events_.gridReady);
    streams_.update().wait(events_.gridReady);
    terms_ = {};
    for (const auto& provider : providers_.all) {
        const TermCount own = provider->onSearch(pairs_.grid().atoms(), parameters_.box(), home_.grid().periodic());
        terms_.onThisRank += own.onThisRank;
        terms_.inSystem += own.inSystem;
    }
    return std::exchange(termsFit_, false) || ranks_.sum(terms_.onThisRank) == terms_.inSystem;
}

void ForceSchedule::search()
{
    const ProfilerRange range("search");
    for (HomeForces* const forces : {&forces_, &slowForces_}) {
        if (forces == &slowForces_ && !model_.settings.multipleSteps.isOn()) continue;
        forces->onDevice.resize(home_.count());
        if (streams_.stateIsApart()) forces->onHost.resize(home_.count());
    }
    const std::vector<Region> domains = regionsOf(home_.grid());
    for (const auto& provider : providers_.all)
        provider->onRepartition({domainAtoms(reach_).sets.local, parameters_.box(), domains, margin_});

    // The halo's width shows in the order of sums, so a reproducible run does not keep what earlier searches needed.
    Reach reach{std::max(reach_.interaction, reproducible_ ? 0 : bondedReach_), reach_.group};
    while (!buildGridAndAssignTerms(reach)) {
        if (!reach.widen(parameters_.box()))
            throw SharedError("a bonded term spans half the box or more, so that its periodic image is ambiguous; "
                              "enlarge the box");
        bondedReach_ = std::max(bondedReach_, reach.interaction);
    }
    streams_.update().record(events_.termsAssigned);
    pairs_.search(Locality::local);
    streams_.local().wait(events_.termsAssigned); // the assignment reads the x+q that the step overwrites
    if (!hasHalo()) return;
    streams_.nonLocal().wait(events_.gridReady);
    pairs_.search(Locality::nonLocal);
    streams_.nonLocal().record(events_.nonLocalPruneDone);
}

void ForceSchedule::searchApart()
{
    publishPositions({.search = true}, true);
    search();
}

void ForceSchedule::startLocal(const Pass& pass)
{
    Stream& local = streams_.local();
    // The search's prune reads the x+q that is about to be overwritten. The last step's prune, and its halo forces on
    // their way out, came before x_updated by way of joinStreams().
    if (hasHalo() && pass.searches()) local.wait(events_.nonLocalPruneDone);
    pairs_.grid().positionsIn(local, Locality::local, positions());
    // The non-local kernel reads the home atoms' x+q and adds to their forces, so this must come after they are set.
    local.record(events_.miscOpsAndLocalH2DDone);
}

void ForceSchedule::finishLocal(const Pass& pass)
{
    Stream& local = streams_.local();
    local.record(events_.localDone);
    local.wait(events_.stepCounted);
    prune(Locality::local, pass); // beside the update
    streams_.update().wait(events_.miscOpsAndLocalH2DDone);
    addProviderForces(streams_.update(), Locality::local, pass);
}

void ForceSchedule::startNonLocal(const Pass& pass)
{
    Stream& nonLocal = streams_.nonLocal();
    if (!pass.searches()) halo_.finishPositions();
    nonLocal.wait(events_.miscOpsAndLocalH2DDone);
    pairs_.grid().positionsIn(nonLocal, Locality::nonLocal, halo_.positions());
    addPairForces(Locality::nonLocal, pass);
    nonLocal.wait(events_.stepCounted);
    addProviderForces(nonLocal, Locality::nonLocal, pass);
    nonLocal.record(events_.nonLocalDone);
    pairs_.grid().forcesOut(nonLocal, Locality::nonLocal, nullptr, halo_.forces());
    halo_.startForces();
}

void ForceSchedule::finishNonLocal(const Pass& pass)
{
    halo_.finishForces();
    streams_.nonLocal().record(events_.haloForcesReceived);
    prune(Locality::nonLocal, pass);
}

void ForceSchedule::finishSideStreams(const Pass& pass)
{
    for (SideStream& side : sideStreams_) {
        if (!pass.has(side.provider)) continue;
        side.provider.finish(pass.context);
        side.stream.record(side.done);
        side.provider.prepareNextStep();
    }
}

void ForceSchedule::addPairForces(Locality locality, const Pass& pass, Piece piece)
{
    if (!pass.has(model_.settings.multipleSteps.isSlow(ForceGroup::nonBonded))) return;
    const ForceContext& context = pass.context;
    Buffer<KernelTimes>* const times = hasHalo() ? meter_.kernelTimes(locality) : nullptr;
    meter_.count([&] { pairs_.addForces(locality, pairSums_.in(context.sums), piece, times); });
    if (context.groupEnergies && piece.index == 0) pairs_.addGroupEnergies(locality, *context.groupEnergies);
}

void ForceSchedule::addProviderForces(Stream& stream, Locality locality, const Pass& pass)
{
    meter_.count([&] {
        for (const auto& provider : providers_.all)
            if (pass.has(*provider)) provider->addForces(stream, locality, pass.context);
    });
}

void ForceSchedule::prune(Locality locality, const Pass& pass)
{
    if (pass.context.work.isDynamics && pass.isLast) meter_.count([&] { pairs_.rollingPrune(locality); });
}

void ForceSchedule::reduce(const Pass& pass)
{
    Stream& update = streams_.update();
    update.wait(events_.localDone);
    for (const SideStream& side : sideStreams_)
        if (pass.has(side.provider)) update.wait(side.done);
    if (hasHalo()) update.wait(events_.nonLocalDone);

    const bool hasBothLevels = pass.context.work.slowForces && pass.hasFast && pass.hasSlow;
    const auto forcesOf = [&](const SideStream& side) {
        const bool isApart = hasBothLevels && side.provider.needs().isSlow;
        return pass.has(side.provider) && !isApart ? side.provider.forces() : nullptr;
    };
    Buffer<Vec3>& total = (pass.hasFast ? forces_ : slowForces_).onDevice;
    // The first side stream, which is PME's if there is one, needs no launch of its own.
    pairs_.grid().forcesOut(update, Locality::local, sideStreams_.empty() ? nullptr : forcesOf(sideStreams_.front()),
                            total);
    for (std::size_t k = 1; k < sideStreams_.size(); k++)
        if (const Buffer<Vec3>* const more = forcesOf(sideStreams_[k])) addForces(update, *more, total);
    if (hasBothLevels) reduceSlowSideStreams();
    if (hasHalo()) {
        update.wait(events_.haloForcesReceived);
        halo_.addReturnedForces(update, total);
    }
}

void ForceSchedule::reduceSlowSideStreams()
{
    Stream& update = streams_.update();
    bool isSet = false;
    for (const SideStream& side : sideStreams_) {
        if (!side.provider.needs().isSlow) continue;
        if (std::exchange(isSet, true))
            addForces(update, *side.provider.forces(), slowForces_.onDevice);
        else
            copy(update, "reduce forces", slowForces_.onDevice, *side.provider.forces());
    }
    if (!isSet) clear(update, "reduce forces", slowForces_.onDevice);
}

void ForceSchedule::finishOnHost(const Lambdas& lambdas)
{
    const auto sumsSoFar = [&] {
        sums_.peek();
        ForceSums sums = collectSums(lambdas);
        ranks_.sumAll(sums.values, sums.virial);
        return sums;
    };
    for (const auto& provider : providers_.all)
        if (provider->needs().host)
            provider->finishOnHost({parameters_.box(), streams_.update(), forces_.onDevice, sumsSoFar});
}

/// Spreads the forces on virtual sites, and brings the forces and their sums to where the update needs them.
void ForceSchedule::handOver(const StepWork& work)
{
    Stream& update = streams_.update();
    const bool isApart = streams_.stateIsApart();
    if (!isApart) spreadAndCombine(work, &HomeForces::onDevice, sums_.onDevice());
    if (work.virial) sums_.copyToHost();
    if (isApart) copy(update, "local f D2H", forces_.onHost, forces_.onDevice);
    if (isApart && work.slowForces) copy(update, "local f D2H", slowForces_.onHost, slowForces_.onDevice);
    update.record(events_.localForceReductionDone);
    if (!isApart) return;
    streams_.state().wait(events_.localForceReductionDone);
    spreadAndCombine(work, &HomeForces::onHost, sums_.onHost());
}

void ForceSchedule::spreadAndCombine(const StepWork& work, Buffer<Vec3> HomeForces::* where, Buffer<double>& sums)
{
    const SumTarget<Tensor> virial = siteVirial_.in(work.virial ? &sums : nullptr);
    sites_.spreadForces(forces_.*where, virial);
    if (!work.slowForces) return;
    sites_.spreadForces(slowForces_.*where, virial);
    const int weight = work.slowKick ? model_.settings.multipleSteps.factor : 0;
    combineLevels(streams_.state(), float(weight), forces_.*where, slowForces_.*where);
}

void ForceSchedule::joinStreams()
{
    Stream& update = streams_.update();
    const auto join = [&](Stream& stream, Event& event) {
        stream.record(event);
        update.wait(event);
    };
    join(streams_.local(), events_.localPruneDone);
    if (hasHalo()) join(streams_.nonLocal(), events_.nonLocalPruneDone);
    for (SideStream& side : sideStreams_) join(side.stream, side.idle);
}

ForceSums ForceSchedule::collectSums(const Lambdas& lambdas)
{
    streams_.update().synchronize();
    ForceSums sums = sums_.read(lambdas);
    if (ranks_.isRoot())
        for (const auto& provider : providers_.all)
            provider->addAnalyticTerms(sums, parameters_.physicalBox(), lambdas);
    return sums;
}

std::vector<GroupPairEnergies> ForceSchedule::collectGroupEnergies()
{
    return groupEnergies_ ? groupEnergies_->take(streams_.update()) : std::vector<GroupPairEnergies>();
}

bool ForceSchedule::hasTermLongerThan(double distance)
{
    return std::ranges::any_of(providers_.all, [&](const auto& provider) {
        return provider->hasTermLongerThan(distance, streams_.update(), pairs_.grid().atoms(), parameters_);
    });
}

bool ForceSchedule::marginWasExceeded()
{
    // A CUDA graph runs in the update stream, and nothing else orders the side streams after it.
    streams_.update().record(events_.xUpdated);
    for (const SideStream& side : sideStreams_) side.stream.wait(events_.xUpdated);
    bool wasExceeded = false;
    for (const auto& provider : providers_.all) wasExceeded |= provider->marginWasExceeded();
    return wasExceeded;
}

} // namespace halite
