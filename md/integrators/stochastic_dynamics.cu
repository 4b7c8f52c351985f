#include "md/integrators/stochastic_dynamics.hpp"

#include "core/device/for_each.hpp"
#include "md/constraints/group_constraints.hpp"
#include "physics/annealing.hpp"

namespace halite {
namespace {

using Bath = StochasticDynamics::Bath;

struct Anneal {
    const StepClock* clock;
    std::span<const AnnealingPoint> points;
    std::span<Bath> baths;

    HALITE_INLINE void operator()(int atomClass) const
    {
        auto& [bath, own, isPeriodic] = baths[atomClass];
        if (!own.empty())
            bath.setTemperature(annealedTemperature(points.subspan(own.begin, own.size()), isPeriodic, clock->time));
    }
};

struct LangevinStep {
    using WithPrologue = void;

    GroupConstraints groups;
    FaultReporter report;
    float timeStep;
    std::uint64_t seed;
    std::span<const Bath> baths;

    HALITE_INLINE void operator()(int group) const { groups.dispatch(group, *this); }

    template<int size>
    HALITE_INLINE void move(int first, const GroupRule& rule) const
    {
        const float dt = timeStep;
        GroupVectors<float, size> noise{}, kick{}, before{}, moved{};
        const std::int64_t step = loadInPrologue(report.clock->step);
        HALITE_UNROLL
        for (int k = 0; k < size; k++) noise[k] = normalVector(seed, step, groups.identities[first + k].id);
        awaitEarlierKernels();
        HALITE_UNROLL
        for (int k = 0; k < size; k++) {
            const AtomIdentity atom = groups.identities[first + k];
            const Vec3 v = groups.v[first + k], now = groups.x[first + k] - groups.x[first];
            kick[k] = groups.allowed(first + k, baths[atom.atomClass].bath.kick(v, rule.invMass[k], noise[k]));
            before[k] = now - dt * (v - groups.v[first]);
            moved[k] = now + (dt / 2) * kick[k];
        }
        const Correction<float, size> correction = groups.constrain<size>(rule, before, moved);
        HALITE_UNROLL
        for (int k = 0; k < size && correction.found; k++) {
            const Vec3 change = kick[k] + groups.allowed(first + k, (2 / dt) * correction.displacement[k]);
            groups.v[first + k] += change;
            groups.x[first + k] += (dt / 2) * change;
        }
        if (!correction.found) report(Fault::constraintFailed, groups.identities[first].id);
    }
};

} // namespace

StochasticDynamics::StochasticDynamics(const IntegratorSetup& setup)
    : LeapFrog(setup), settings_(setup.settings), domain_(setup.domain),
      baths_(domain_.parameters.device(), "Langevin baths"), annealing_(domain_.parameters.device(), "annealing points")
{
    std::vector<Bath> baths;
    std::vector<AnnealingPoint> points;
    for (const AtomClass& atoms : setup.classes) {
        const TemperatureGroup& group = settings_.thermostat.groups[atoms.temperatureGroup];
        const Range own{int(points.size()), int(points.size() + group.annealing.size())};
        points.insert(points.end(), group.annealing.begin(), group.annealing.end());
        baths.push_back({LangevinBath::of(group, settings_.timeStep), own, group.annealsPeriodically});
        baths.back().bath.setTemperature(group.temperature);
    }
    upload(domain_.atoms.stream(), baths_, baths);
    upload(domain_.atoms.stream(), annealing_, points);
}

void StochasticDynamics::update(const StepWork& work)
{
    LeapFrog::update(work);
    HomeAtoms& home = domain_.atoms;
    const auto timeStep = float(settings_.timeStep);
    if (home.count() > 0) {
        Launch launch(home.stream(), "friction and noise");
        if (annealing_.size() > 0)
            forEach(launch, {0, baths_.count()},
                    Anneal{domain_.parameters.clock(launch), launch.read(annealing_), launch.write(baths_)});
        forEach(launch, {0, home.groupCount()},
                LangevinStep{GroupConstraints::of(launch, domain_), domain_.faults.reporter(launch), timeStep,
                             settings_.seed, launch.read(baths_)});
    }
    domain_.correct(home.positions(), {.velocityGain = 2 / timeStep, .faults = &domain_.faults});
}

} // namespace halite
