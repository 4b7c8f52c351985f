// Energy minimisation by steepest descent. Every member but the plain getters must be called by all ranks together.
#pragma once

#include "md/minimisers/steepest_descent.hpp"
#include "md/force_schedule.hpp"

namespace halite {

struct LargestForce {
    float size = 0;
    int atom = 0;
};

class Minimiser {
public:
    enum class Status : std::uint8_t { descending, converged, outOfSteps, outOfPrecision };

    /// It evaluates the start, which is step 0. The system's model must outlive it.
    Minimiser(const System& system, const RunPlan& plan, const Resources& resources);

    /// Tries moves, each of which counts as a step, until one lowers the energy or the minimisation ends.
    void descend();

    // Of the lowest point so far.
    Status status() const;
    std::int64_t step() const { return step_; }
    const ForceSums& sums() const { return sums_; }
    const std::vector<GroupPairEnergies>& groupEnergies() const { return groupEnergies_; }
    LargestForce largestForce() const { return largest_; }
    /// The root mean square of the atoms' forces.
    double forceNorm() const { return forceNorm_; }
    std::vector<Vec3> positions() const { return domain_.atoms.gather(domain_.atoms.positions()); }
    /// Without the parts that would change a constrained length, as mdrun writes them.
    std::vector<Vec3> forces() const { return domain_.atoms.gather(descent_.constrainedForces()); }

    const Routes& routes() const { return streams_.routes(); }
    const PairForces& pairs() const { return forces_.pairs(); }

private:
    void evaluate();
    void accept();

    const Model& model_;
    Communicator ranks_;
    Box box_;
    Streams streams_;
    Domain domain_;
    ForceSchedule forces_;
    Descent descent_;
    std::int64_t step_ = 0;
    double stride_; ///< how far the atom with the largest force moves, in nm
    ForceSums sums_;
    std::vector<GroupPairEnergies> groupEnergies_;
    LargestForce largest_;
    double forceNorm_ = 0;
};

} // namespace halite
