#include "nbnxm/pair_forces.hpp"

namespace halite {

PairForces::PairForces(const Model& model, ListPlan plan, double density, std::unique_ptr<PairBackend> backend,
                       PerLocality<Stream*> streams, bool reproducible)
    : plan_(std::move(plan)), streams_(streams), backend_(std::move(backend)), potential_(model, *streams.local),
      grid_(streams.local->device(), density, reproducible),
      lists_{PairList(streams.local->device()), PairList(streams.local->device())}
{
}

void PairForces::search(Locality locality, const Box& box)
{
    PairList& list = lists_[locality];
    if (grid_.homeClusters().empty() || grid_.atoms().slots[locality].empty())
        list.outerRows.resize(0);
    else
        backend_->search(work(locality, box), plan_.outerRadius);
    list.innerRows.resize(list.outerRows.size());
    list.innerEntries.resize(list.outerEntries.size());
    if (list.outerRows.size() > 0) backend_->prune(work(locality, box), "search: first prune", {}, plan_.innerRadius);
}

void PairForces::addForces(Locality locality, const Box& box, Buffer<ForceSums>* sums, Piece piece,
                           Buffer<KernelTimes>* times)
{
    if (lists_[locality].innerRows.size() > 0)
        backend_->addForces(work(locality, box, times), sums ? "pair kernel with energies" : "pair kernel", sums,
                            piece);
}

void PairForces::rollingPrune(Locality locality, const Box& box, const StepClock& clock)
{
    if (plan_.pruneInterval > 0 && lists_[locality].outerRows.size() > 0)
        backend_->prune(work(locality, box), "rolling prune", {&clock, plan_.pruneInterval}, plan_.innerRadius);
}

std::string PairForces::description() const
{
    return backend_->description() + (potential_.followsCombinationRule() ? "; LJ by the Lorentz-Berthelot rule"
                                                                          : "; LJ from a table of type pairs");
}

} // namespace halite
