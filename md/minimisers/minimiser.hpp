// Energy minimisation. Each algorithm is a small type of its own; makeMinimiser() lists them.
#pragma once

#include "md/engine.hpp"
#include "md/minimisers/downhill_moves.hpp"

namespace halite {

struct LargestForce {
    float size = 0;
    int atom = 0;
};

/// All members but the getters are collective.
class Minimiser {
public:
    enum class Status : std::uint8_t { descending, converged, outOfSteps, outOfPrecision };

    /// It evaluates the start, which is step 0. The arguments are as for Engine.
    Minimiser(const System& system, const RunPlan& plan, const Resources& resources, const Methods& methods);
    virtual ~Minimiser() = default;

    /// Tries moves, each of which counts as a step, until one lowers the energy or the minimisation ends.
    virtual void descend() = 0;
    /// How far the next move would take the atom that moves most, in nm.
    virtual double stepSize() const = 0;

    // Of the lowest point so far.
    Status status() const;
    std::int64_t step() const { return step_; }
    const ForceSums& sums() const { return lowest_.sums; }
    const std::vector<GroupPairEnergies>& groupEnergies() const { return lowest_.groupEnergies; }
    LargestForce largestForce() const { return largest_; }
    /// The root mean square of the atoms' forces.
    double forceNorm() const { return forceNorm_; }
    std::vector<Vec3> positions() const { return engine_.home().gather(engine_.home().positions()); }
    /// Without the parts that would change a constrained length, as mdrun writes them.
    std::vector<Vec3> forces() const { return engine_.home().gather(moves_.constrainedForces()); }

    const Routes& routes() const { return engine_.routes(); }
    const PairForces& pairs() const { return engine_.pairs(); }

protected:
    /// One step: moves each atom by `scale` times its force, and stays there if the energy is lower. Returns whether it
    /// is.
    bool tryMove(float scale);

private:
    void accept(Energies energies);

    Engine engine_;
    DownhillMoves moves_;
    std::int64_t step_ = 0;
    Energies lowest_;
    LargestForce largest_;
    double forceNorm_ = 0;
};

std::unique_ptr<Minimiser> makeMinimiser(const System& system, const RunPlan& plan, const Resources& resources,
                                         const Methods& methods = {});

} // namespace halite
