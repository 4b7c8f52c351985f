#include "nbnxm/pair_forces.hpp"

namespace halite {

PairForces::PairForces(const Model& model, const Split& split, ListPlan plan, double density,
                       std::unique_ptr<PairBackend> backend, PerLocality<Stream*> streams,
                       const StepParameters& parameters, bool reproducible)
    : plan_(std::move(plan)), streams_(streams), parameters_(parameters), backend_(std::move(backend)),
      potential_(model, split, *streams.local), grid_(streams.local->device(), density, reproducible),
      lists_{PairList(streams.local->device()), PairList(streams.local->device())}
{
}

void PairForces::search(Locality locality)
{
    PairList& list = lists_[locality];
    if (grid_.homeClusters().empty() || grid_.atoms().slots[locality].empty())
        list.outerRows.resize(0);
    else
        backend_->search(work(locality), plan_.outer);
    list.innerRows.resize(list.outerRows.size());
    list.innerEntries.resize(list.outerEntries.size());
    if (list.outerRows.size() > 0) backend_->prune(work(locality), "search: first prune", 1, plan_.inner);
}

void PairForces::addForces(Locality locality, SumTarget<PairSums> sums, Piece piece, Buffer<KernelTimes>* times)
{
    if (lists_[locality].innerRows.size() > 0)
        backend_->addForces(work(locality, times), sums ? "pair kernel with energies" : "pair kernel", sums, piece);
}

void PairForces::rollingPrune(Locality locality)
{
    if (plan_.pruneInterval > 0 && lists_[locality].outerRows.size() > 0)
        backend_->prune(work(locality), "rolling prune", plan_.pruneInterval, plan_.inner);
}

std::string PairForces::description() const
{
    return backend_->description() + (potential_.followsCombinationRule() ? "; LJ by the Lorentz-Berthelot rule"
                                                                          : "; LJ from a table of type pairs");
}

} // namespace halite
