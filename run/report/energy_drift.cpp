#include "run/report/energy_drift.hpp"

#include "run/report/energy_terms.hpp"

#include <fmt/format.h>

namespace halite {

void EnergyDrift::add(double time, const Observables& seen)
{
    const double total = seen.forces.potential() + seen.kineticEnergy;
    last_ = {time, hasConservedEnergy(model_.settings) ? seen.conservedEnergy : total};
    if (!first_) first_ = last_;
}

std::string EnergyDrift::lines(int part) const
{
    if (!isNewtonian(model_.settings) || !first_ || last_.time <= first_->time) return "";
    const double length = last_.time - first_->time;
    const double drift = (last_.energy - first_->energy) / length / model_.topology.atomCount();
    return fmt::format("\nEnergy conservation over simulation part #{} of length {:g} ps, time {:g} to {:g} ps\n"
                       "  Conserved energy drift: {:.2e} kJ/mol/ps per atom\n",
                       part, length, first_->time, last_.time, drift);
}

} // namespace halite
